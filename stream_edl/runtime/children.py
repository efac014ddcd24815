"""A Python process that talks to its parent over one connection."""

import subprocess
import sys
from multiprocessing import Pipe
from multiprocessing.connection import Connection


def start_child(program: str) -> tuple[subprocess.Popen[bytes], Connection]:
    """Run a line of code, which gets its own end from `parent`."""
    ours, theirs = Pipe()
    # -P keeps the working folder off the import path. In a session of its own it is spared Ctrl-C.
    command = [sys.executable, "-P", "-c", program, str(theirs.fileno())]
    with theirs:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, pass_fds=[theirs.fileno()], start_new_session=True
        )
    return process, ours


def parent() -> Connection:
    return Connection(int(sys.argv[1]))
