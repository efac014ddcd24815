"""The options that say where a deployment's topics are, for every command that touches them."""

import functools
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from stream_edl.cli.options import option, together
from stream_edl.errors import EdlError

if TYPE_CHECKING:
    from stream_edl.runtime.kafka.connection import Connection
    from stream_edl.runtime.log import Log

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@dataclass(frozen=True)
class Deployment:
    """Topics on Kafka if there is a `connection`, else files in `data_dir`."""

    prefix: str
    data_dir: Path
    connection: "Connection | None" = None

    def open_log(self, prefix: str | None = None) -> "Log":
        """The topics under this deployment's prefix, or another. Close it with `contextlib.closing`."""
        prefix = checked_prefix(prefix or self.prefix)
        if self.connection:
            from stream_edl.runtime.kafka.log import KafkaLog

            return KafkaLog(self.connection, prefix)
        from stream_edl.runtime.local.log import FileLog

        return FileLog(self.data_dir, prefix)


def checked_prefix(prefix: str) -> str:
    """A prefix begins the names of both files and Kafka topics."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9._-]{0,149}", prefix):
        raise EdlError(f"{prefix!r} is no prefix: use up to 150 letters, digits, dots, dashes or underscores")
    return prefix


def secret(file: Path | None, variable: str) -> str | None:
    """A secret is never an argument, which `ps` would show."""
    return file.read_text(encoding="utf-8-sig").strip("\r\n") if file else os.environ.get(variable) or None


_options = together(
    option("--broker", metavar="HOST:PORT", help="Use Kafka. Separate several brokers with commas."),
    option("--prefix", default="edl", help="The start of every topic's name."),
    option(
        "--data-dir",
        default="edl-data",
        type=click.Path(file_okay=False, path_type=Path),
        help="Where state is kept, and without --broker the topics too.",
    ),
    option("--tls", is_flag=True, help="Encrypt the connection. Any --tls-* option implies it."),
    option("--tls-ca", type=FILE, help="The authority that signed the broker's certificate."),
    option("--tls-cert", type=FILE, help="This client's certificate."),
    option("--tls-key", type=FILE, help="Its private key."),
    option("--sasl-mechanism", type=click.Choice(["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"])),
    option("--sasl-user"),
    option("--sasl-password-file", type=FILE, help="Or set STREAM_EDL_SASL_PASSWORD."),
)
_SECURITY = ("tls", "tls_ca", "tls_cert", "tls_key", "sasl_mechanism", "sasl_user")


def deployment_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add the options, and pass them to the command as one argument, `deployment`."""

    @functools.wraps(command)
    def gather(
        *args: Any,
        broker: str | None,
        prefix: str,
        data_dir: Path,
        sasl_password_file: Path | None,
        **rest: Any,
    ) -> Any:
        security = {name: rest.pop(name) for name in _SECURITY}
        connection = None
        if broker:
            from stream_edl.runtime.kafka.connection import Connection

            password = secret(sasl_password_file, "STREAM_EDL_SASL_PASSWORD")
            connection = Connection(broker, sasl_password=password, **security)
        return command(*args, deployment=Deployment(checked_prefix(prefix), data_dir, connection), **rest)

    return _options(gather)
