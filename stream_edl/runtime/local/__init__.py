"""The embedded runner: one process, RocksDB state, and a JSON Lines file for each topic."""
