"""Building a snapshot from dumps, an extract or users' own lists."""
