"""Cross-document clusters of the names that the knowledge base lacks."""
