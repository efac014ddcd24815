"""The knowledge base: an immutable snapshot, and an overlay of live updates."""
