"""The product's own format."""

from typing import Any

from emg_neo4j.readers.formats.base import Format, Record


def _matches(record: dict[str, Any]) -> bool:
    return isinstance(record.get("steps"), list)


def _read(record: Record) -> dict[str, Any]:
    return dict(record.value)


FORMAT = Format("native", 'a run with "task" and "steps"', _matches, _read)
