"""The one way that a function becomes machine code."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

from stream_edl.events.topics import digest
from stream_edl.paths import cache_dir

Function = TypeVar("Function", bound=Callable[..., Any])

_PACKAGES = ("text", "mentions", "kb", "linking", "nil", "training")
"""Those with kernels. A kernel may use the kernels and constants of its own and of earlier ones."""


def kernel(function: Function) -> Function:
    """Compile with numba on first call, and keep the result in the user's cache."""
    usual = numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(cache_dir() / "compiled" / _sources(function.__module__.split(".")[1]))
    try:
        return cast(Function, numba.njit(cache=True, error_model="numpy")(function))
    finally:
        numba.config.CACHE_DIR = usual


@cache
def _sources(package: str) -> str:
    """numba notices a change in a kernel's own file only, and would keep old callees through an upgrade."""
    place = _PACKAGES.index(package)
    files = sorted(Path(__file__).with_name(package).rglob("*.py"))
    return digest(_sources(_PACKAGES[place - 1]) if place else "", *map(Path.read_bytes, files))
