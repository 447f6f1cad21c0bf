"""tau-bench's results: a conversation in "traj", and the task that the simulated user was given."""

from typing import Any

from emg_neo4j.readers.conversation import chat_turns, run_from_turns
from emg_neo4j.readers.formats.base import Format, Record, stated
from emg_neo4j.readers.values import dig, objects


def _matches(record: dict[str, Any]) -> bool:
    return isinstance(record.get("traj"), list) and "info" in record and "task_id" in record


def _read(record: Record) -> dict[str, Any]:
    info = record.value["info"]
    gold = dig(info, "task.actions")
    fields = stated(record, task=dig(info, "task.instruction"), metadata={"gold_actions": gold})
    return run_from_turns(chat_turns(objects(record.value["traj"], "traj")), fields)


FORMAT = Format("tau-bench", "tau-bench results", _matches, _read)
