"""Wikimedia's dump files, as the builder's records."""

from stream_edl.kb.build.dumps.steps import dump_steps

__all__ = ["dump_steps"]
