"""Fitting a ranker: lessons become examples, and examples a network for each pass."""
