"""The formats. To add one, write a module that defines a `Format`, and list it here."""

from typing import Any

from emg_neo4j.readers.formats import (
    atif,
    chat,
    langfuse,
    langsmith,
    native,
    otel,
    react,
    swe_agent,
    tau2,
    tau_bench,
)
from emg_neo4j.readers.formats.base import Format

# The first that matches reads the record, so the particular come before the general.
FORMATS = (
    atif.FORMAT,
    native.FORMAT,
    tau_bench.FORMAT,
    tau2.FORMAT,
    swe_agent.MINI,
    swe_agent.FORMAT,
    langsmith.FORMAT,
    otel.FORMAT,
    langfuse.FORMAT,
    react.FORMAT,
    chat.FORMAT,
    chat.LOOSE_MESSAGES,
)


def format_of(value: Any) -> Format | None:
    if isinstance(value, list) and any(_of_object(item) is chat.LOOSE_MESSAGES for item in value[:3]):
        value = {"messages": value}
    return _of_object(value)


def _of_object(value: Any) -> Format | None:
    return next((format for format in FORMATS if format.matches(value)), None) if isinstance(value, dict) else None
