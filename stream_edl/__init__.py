"""Entity discovery and linking for streams of news."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from stream_edl.linking.linker import Linker

__all__ = ["Linker"]


def __getattr__(name: str) -> Any:
    """Import the linker on first use, so that `--help` and the client do not pay for numba."""
    if name == "Linker":
        from stream_edl.linking.linker import Linker

        return Linker
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
