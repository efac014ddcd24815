"""The `stream-edl` command."""
