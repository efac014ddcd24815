"""`run` without a broker: one worker process, started again whenever it dies or is stuck."""

import logging
from contextlib import suppress
from multiprocessing.connection import Connection
from threading import Event

from stream_edl.errors import EdlError
from stream_edl.runtime import health
from stream_edl.runtime.children import start_child
from stream_edl.runtime.local.worker import Job, Order

PROGRAM = "from stream_edl.runtime.local.worker import main; main()"
TURN_SECONDS = 0.05

logger = logging.getLogger(__name__)


def supervise(job: Job, *, stop: Event, sources_done: Event | None, ready: Event) -> None:
    """Keep a worker going until `stop` is set, or `sources_done` is and no input is left.

    `ready` is set once a worker has loaded the linker.
    """
    orders: dict[Order, Event] = {"stop": stop, "input ended": sources_done or Event()}
    while code := _one_life(job, dict(orders), ready):
        ending = f"signal {-code}" if code < 0 else f"exit code {code}"
        if stop.is_set() or not ready.is_set():
            raise EdlError(f"The worker ended with {ending}. The next start resumes its work.")
        logger.warning("The worker ended with %s, and will be started again", ending)
        health.worker_died(job.status_dir, "0", ending)
        stop.wait(TURN_SECONDS)


def _one_life(job: Job, orders: dict[Order, Event], ready: Event) -> int:
    """Run one worker to its end, and give its exit code."""
    process, ours = start_child(PROGRAM)
    with process, ours:
        _tell(ours, job)
        with suppress(EOFError, ConnectionError):
            while True:
                for order in [order for order, due in orders.items() if due.is_set()]:
                    _tell(ours, order)
                    del orders[order]
                if ours.poll(TURN_SECONDS):
                    if (complaint := ours.recv()) is not None:
                        raise EdlError(complaint)
                    ready.set()
                elif ready.is_set() and not (found := health.check(job.status_dir)).live:
                    logger.error("The worker is stuck: %s", found.workers[0].detail)
                    process.kill()
                    break
        return process.wait()


def _tell(worker: Connection, message: Job | Order) -> None:
    with suppress(ConnectionError):  # It has ended, and its last words are still to be read.
        worker.send(message)
