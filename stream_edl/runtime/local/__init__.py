"""The embedded runner: one supervised worker, RocksDB state, and a JSON Lines file for each topic."""
