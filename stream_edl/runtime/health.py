"""Liveness and readiness across processes.

Each worker keeps one small file in a folder that its `run` owns. The work loop only sets attributes,
and a thread writes them out. A worker is judged by when its loop last turned, not by that thread, so
one that is hung, stopped or dead shows as stuck whether or not its file is still being written.
"""

import os
import threading
import time
import zlib
from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

import msgspec
from msgspec import Struct, field

from stream_edl.runtime.metrics import Metrics

FILE_BYTES = 4096
READ_ATTEMPTS = 10
REPORT_SECONDS = 0.5
STUCK_SECONDS = 60.0
STARTUP_SECONDS = 300.0
"""The first start compiles code and unpacks the KB, with no loop yet to show signs of life."""


class State(StrEnum):
    STARTING = "starting"
    WAITING = "waiting"
    RECOVERING = "recovering"
    RUNNING = "running"
    STOPPING = "stopping"
    STUCK = "stuck"


class Status(Struct):
    """One worker. `beat` is on the monotonic clock, which the processes of a machine share."""

    worker: str
    state: State = State.STARTING
    detail: str = ""
    beat: float = field(default_factory=time.monotonic)
    restarts: int = 0
    metrics: Metrics = field(default_factory=Metrics)


class Health(Struct):
    """`live` is false when a restart may help; `ready`, whenever a worker is not taking records."""

    live: bool
    ready: bool
    workers: list[Status]


class Monitor:
    """A worker's end: it reports the worker's state and `metrics` until it is closed."""

    def __init__(self, folder: Path, worker: str = "0") -> None:
        self._folder = folder
        self._status = Status(worker)
        self.metrics = self._status.metrics
        with suppress(FileNotFoundError):
            self._status.restarts = _read(folder / f"{worker}.status").restarts
        self._changed = threading.Event()
        self._closed = False
        self._thread = threading.Thread(target=self._report, name="monitor", daemon=True)
        self._thread.start()

    def beat(self) -> None:
        """Say that the work loop turned. Call it after each batch, and every few seconds while idle."""
        self._status.beat = time.monotonic()

    def enter(self, state: State, detail: str = "") -> None:
        """Change state, which is also a beat. `detail` says why, such as what the worker waits for."""
        self.beat()
        if (state, detail) != (self._status.state, self._status.detail):
            self._status.state, self._status.detail = state, detail
            self._changed.set()

    def close(self) -> None:
        self._status.state, self._status.detail = State.STOPPING, ""
        self._closed = True
        self._changed.set()
        self._thread.join()

    def _report(self) -> None:
        closed = False
        while not closed:
            self._changed.wait(REPORT_SECONDS)
            self._changed.clear()
            closed = self._closed
            _write(self._folder, self._status)


def expect_workers(folder: Path, workers: Iterable[str] = ("0",)) -> None:
    """Begin a run: forget the last one's workers, and count these as starting."""
    folder.mkdir(parents=True, exist_ok=True)
    for old in folder.glob("*.status"):
        old.unlink()
    for worker in workers:
        _write(folder, Status(worker))


def worker_died(folder: Path, worker: str, detail: str) -> None:
    """The supervisor's word that a worker has ended and will be started again."""
    with suppress(FileNotFoundError):
        restarts = _read(folder / f"{worker}.status").restarts + 1
        _write(folder, Status(worker, State.STARTING, detail, restarts=restarts))


def check(folder: Path) -> Health:
    """The state of every worker of a run."""
    workers = [_read(path) for path in sorted(folder.glob("*.status"))]
    for status in workers:
        silence = time.monotonic() - status.beat
        if silence > (STARTUP_SECONDS if status.state is State.STARTING else STUCK_SECONDS):
            status.detail = f"no progress for {silence:.0f} s while {status.state}"
            status.state = State.STUCK
    states = {status.state for status in workers}
    return Health(live=State.STUCK not in states, ready=states == {State.RUNNING}, workers=workers)


def _read(path: Path) -> Status:
    for _ in range(READ_ATTEMPTS):
        checksum, _space, body = path.read_bytes().rstrip().partition(b" ")
        if checksum == b"%d" % zlib.crc32(body):
            return msgspec.json.decode(body, type=Status)
        time.sleep(0.002)  # It is being written.
    return Status(path.stem, detail=f"{path} cannot be written")


def _write(folder: Path, status: Status) -> None:
    """In place, which still works on a full disk, and with no lock that a frozen worker could hold."""
    body = msgspec.json.encode(status)
    path = folder / f"{status.worker}.status"
    with suppress(OSError), os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        file.write((b"%d %b" % (zlib.crc32(body), body)).ljust(max(FILE_BYTES, path.stat().st_size)))
