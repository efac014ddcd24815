"""Gathering records one at a time, to hand them over by column."""

from collections import defaultdict
from typing import Any

from stream_edl.kb.build.records import Records, Stage


class Rows:
    """Every row of one kind must name the same columns."""

    def __init__(self) -> None:
        self._columns: dict[Records, dict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))

    def add(self, records: Records, **row: Any) -> None:
        columns = self._columns[records]
        for name, value in row.items():
            columns[name].append(value)

    def extend(self, records: Records, **values: Any) -> None:
        """Add several rows, given as an iterable for each column."""
        columns = self._columns[records]
        for name, column in values.items():
            columns[name].extend(column)

    def write(self, stage: Stage) -> None:
        for records, columns in self._columns.items():
            stage.write(records, columns)
