"""Fitting the CNN context model of ZJU 2.4."""
