"""The schema's version, and the migrations that lead to it."""

from collections.abc import Callable
from typing import Any

from neo4j.exceptions import ClientError, TransientError

from emg_neo4j.errors import StoreError

# The queries that bring a store to each version, starting from 1. Each must be safe to run twice.
MIGRATIONS = (("schema/1_keys", "schema/1_changes", "schema/1_aliases", "schema/1_words"),)

_ATTEMPTS = 20


def refuse_newer(version: int) -> None:
    if version > len(MIGRATIONS):
        raise StoreError(
            f"This store was written by a newer emg-neo4j (schema {version}; this one knows "
            f"{len(MIGRATIONS)}) and was left untouched: upgrade emg-neo4j."
        )


def prepare(run: Callable[..., list[dict[str, Any]]]) -> None:
    """Bring the database up to this version. One that is already there is only read."""
    found = run("schema/version", {}, write=False)
    version = found[0]["version"] if found else 0
    refuse_newer(version)
    for number, names in enumerate(MIGRATIONS[version:], version + 1):
        for name in (*names, "schema/await_indexes", "schema/set_version"):
            _migrate(run, name, number)


def _migrate(run: Callable[..., object], name: str, version: int) -> None:
    for attempt in range(1, _ATTEMPTS + 1):
        try:
            run(name, {"version": version}, write=True)
        except (ClientError, TransientError) as error:
            # Clients that start together race to create the same index; the losers then find it there.
            raced = isinstance(error, TransientError) or ".Schema." in (error.code or "")
            if not raced or attempt == _ATTEMPTS:
                raise
        else:
            return
