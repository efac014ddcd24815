"""A worker process, as its supervisor holds it."""

import itertools
import pickle
import socket
import subprocess
import sys
import time
import uuid
from contextlib import suppress

from filelock import FileLock, Timeout

from stream_edl.events.topics import digest
from stream_edl.runtime.kafka.job import Job, Seat

ENTRY = "stream_edl.runtime.kafka.worker"
MAX_BACKOFF_SECONDS = 10.0
SETTLED_SECONDS = 30.0


class WorkerProcess:
    """It takes the first seat of its role that no other run is using in this data folder."""

    def __init__(self, job: Job, role_name: str) -> None:
        self.job = job
        self.seat, self._lock = _take_seat(job, role_name)
        self.process: subprocess.Popen[bytes] | None = None
        self.due = 0.0
        self._started = 0.0
        self._backoff = 0.0

    def start(self, changelog_id: str) -> None:
        self.seat.folder.mkdir(exist_ok=True)
        self.seat.complaint.unlink(missing_ok=True)
        # -P keeps the working folder off the import path. In a group of its own it is spared Ctrl-C.
        # Not in a session of its own: Linux weighs niceness only within one.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", ENTRY], stdin=subprocess.PIPE, bufsize=0, process_group=0
        )
        self._started = time.monotonic()
        assert self.process.stdin
        with suppress(BrokenPipeError):
            self.process.stdin.write(pickle.dumps((self.job, self.seat, changelog_id)))

    def reap(self) -> str | None:
        """How the process ended, if it just has. It is `due` again later, the more often it has failed."""
        if not self.process or (code := self.process.poll()) is None:
            return None
        self.ask_to_stop()
        self.process = None
        if time.monotonic() - self._started > SETTLED_SECONDS:
            self._backoff = 0.0
        self.due = time.monotonic() + self._backoff
        self._backoff = min(MAX_BACKOFF_SECONDS, self._backoff * 2 or 0.25)
        return f"signal {-code}" if code < 0 else f"exit code {code}"

    def ask_to_stop(self) -> None:
        if self.process and self.process.stdin:
            self.process.stdin.close()

    def kill(self) -> None:
        if self.process:
            self.process.kill()
            self.process.wait()

    def close(self, deadline: float) -> None:
        """Wait for the process until a time on the monotonic clock, then kill it, and give up the seat."""
        if self.process:
            with suppress(subprocess.TimeoutExpired):
                self.process.wait(max(0.0, deadline - time.monotonic()))
        self.kill()
        self._lock.release()


def _take_seat(job: Job, role_name: str) -> tuple[Seat, FileLock]:
    root = job.data_dir.resolve() / "workers" / job.prefix
    root.mkdir(parents=True, exist_ok=True)
    for number in itertools.count():
        name = f"{role_name}-{number}"
        lock = FileLock(root / f"{name}.lock", thread_local=False)
        with suppress(Timeout):
            lock.acquire(blocking=False)
            break
    token = root / f"{name}.id"
    if not token.exists() or not token.stat().st_size:
        token.write_text(uuid.uuid4().hex)
    # A copy of the folder, here or on a cloned machine, must not take the original's place in the group.
    unique = digest(token.read_bytes(), socket.gethostname(), bytes(root))
    return Seat(role_name, name, f"{job.prefix}.{name}.{unique}", root / name), lock
