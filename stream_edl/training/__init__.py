"""Fitting the models. Nothing here is needed for linking."""
