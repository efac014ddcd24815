"""Where shipped and cached files live."""

import os
from pathlib import Path

from platformdirs import user_cache_path

PACKAGE_DATA = Path(__file__).parent / "data"


def cache_dir() -> Path:
    """The folder for what can be made again: the unpacked starter KB, compiled code, Kafka's jars."""
    return Path(os.environ.get("STREAM_EDL_CACHE_DIR") or user_cache_path("stream-edl"))
