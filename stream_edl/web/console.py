"""The console's server, on a thread of the process that runs or supervises the workers."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from stream_edl.runtime.log import Log

if TYPE_CHECKING:
    from stream_edl.linking.linker import Linker

DEFAULT_PORT = 8765


class Console:
    """A running console. `url` holds no secret."""

    url = ""

    def close(self) -> None:
        """Stop serving. The Log stays open."""


def start_console(
    log: Log,
    make_linker: Callable[[], "Linker"],
    *,
    status_dir: Path,
    data_dir: Path,
    host: str = "127.0.0.1",
    port: int | None = None,
    token: str | None = None,
) -> Console:
    """Serve the console, `POST /link`, `/metrics`, `/healthz` and `/readyz`."""
    return Console()
