"""From names to entities: candidates, features and rankers."""
