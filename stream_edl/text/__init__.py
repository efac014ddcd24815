"""Tokens, sentences, casing and name keys, as arrays."""
