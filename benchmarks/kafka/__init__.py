"""Speed and faults, against a real broker."""
