"""What a format is, and the fields that any record may state about its run."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from emg_neo4j.errors import InputError
from emg_neo4j.readers.parsing import document
from emg_neo4j.readers.sources import opened
from emg_neo4j.readers.values import dig, first, outcome

# Ids that need not name one run. They are kept in the metadata, where an outcomes file can refer to them.
CONVERSATION_IDS = ("session_id", "conversation_id", "thread_id")
OTHER_IDS = ("id", "trace_id", *CONVERSATION_IDS, "trial_name", "trial")


@dataclass(frozen=True, slots=True)
class Record:
    """One JSON value from a log, and where it stood."""

    value: Any
    place: str = ""
    path: Path | None = None
    key: str | None = None  # its name, in an object of runs
    header: Mapping[str, Any] = field(default_factory=dict)  # the fields beside the list that holds it


@dataclass(frozen=True, eq=False)
class Format:
    name: str
    expects: str  # completes "expected ..."
    matches: Callable[[dict[str, Any]], bool]
    read: Callable[[Record], dict[str, Any]]  # gives the run in the native format
    # Where a run is spread over records: their pieces, each with its run's name. `read` then gets a list.
    pieces: Callable[[dict[str, Any]], Iterable[tuple[str, Any]]] | None = None


def stated(record: Record, **found: Any) -> dict[str, Any]:
    """The run's fields apart from its steps: those that the format `found`, else those under common names."""
    value = record.value
    if isinstance(value, list):  # of messages, which may each name their conversation
        value = {name: dig(value[0], name) for name in (*CONVERSATION_IDS, "task_id")}
    own = value["metadata"] if isinstance(value.get("metadata"), dict) else {}
    task = first(value, "task", "instruction", "question", "goal")
    task_id = first(value, "task_id", "instance_id", "task_name")
    metadata = {name: value[name] for name in (*OTHER_IDS, "model") if isinstance(value.get(name), str | int)}
    metadata |= {name: item for name, item in found.pop("metadata", {}).items() if item is not None}
    fields = {
        "task": task if isinstance(task, str) else None,
        "task_id": record.key if task_id is None else task_id,
        "metadata": own | metadata,
        **{name: value.get(name) for name in ("run_id", "time", "tags", "ended")},
    }
    verdict = next((value[name] for name in ("resolved", "passed") if isinstance(value.get(name), bool)), None)
    fields |= outcome_fields(value.get("reward")) | outcome_fields(verdict)
    fields |= outcome_fields(value.get("success"), verdict=True)
    return fields | {name: item for name, item in found.items() if item is not None}


def beside(path: Path) -> Any:
    """What a harness's side file holds, as JSON or else as text. None if there is no such file."""
    if not path.is_file():
        return None
    with opened(path) as text:
        found = document(text)
    if isinstance(found, InputError):
        raise InputError(f"{path.name}: {found}")
    return found


def outcome_fields(value: Any, *, verdict: bool = False) -> dict[str, Any]:
    """`success` or `reward`, whichever the value is. A `verdict` of 0 or 1 is no reward."""
    found = outcome(value)
    if isinstance(found, bool) or (verdict and found in (0, 1)):
        return {"success": bool(found)}
    return {} if found is None else {"reward": found}
