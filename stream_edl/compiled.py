"""The one way that a function becomes machine code."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile with numba on first call, and keep the result on disk."""
    return cast(Function, numba.njit(cache=True, error_model="numpy")(function))
