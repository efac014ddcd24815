"""Finding the names in a text."""
