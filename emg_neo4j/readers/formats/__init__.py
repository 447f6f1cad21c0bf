"""The formats. To add one, write a module that defines a `Format`, and list it here."""

from typing import Any

from emg_neo4j.readers.formats import chat, native, react, tau_bench
from emg_neo4j.readers.formats.base import Format
from emg_neo4j.readers.messages import is_message

# The first that matches reads the record, so the particular come before the general.
FORMATS = (
    native.FORMAT,
    tau_bench.FORMAT,
    react.FORMAT,
    chat.FORMAT,
    chat.LOOSE_MESSAGES,
)


def format_of(value: Any) -> Format | None:
    if isinstance(value, list):
        return (
            chat.FORMAT
            if any(is_message(item) and format_of(item) is chat.LOOSE_MESSAGES for item in value[:3])
            else None
        )
    if isinstance(value, dict):
        return next((format for format in FORMATS if format.matches(value)), None)
    return None
