"""The event types: the one definition of every topic's schema."""
