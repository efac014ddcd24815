"""The stages, and the two runners that call them."""
