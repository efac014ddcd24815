"""Scoring a run against gold labels, or against another run."""
