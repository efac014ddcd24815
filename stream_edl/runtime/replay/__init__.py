"""Running history again, from the topics of either runner into a new prefix."""
