"""A ReAct transcript: one text, as a file of its own or as a field of a record."""

from typing import Any

from emg_neo4j.errors import InputError
from emg_neo4j.readers.conversation import run_from_turns
from emg_neo4j.readers.formats.base import Format, Record, outcome_fields, stated
from emg_neo4j.readers.transcripts import is_transcript, split_task, transcript_turns, without_colours
from emg_neo4j.readers.values import first

_FIELDS = ("traj", "trajectory", "transcript", "scratchpad")


def _transcript(record: dict[str, Any]) -> str | None:
    texts = (record[name] for name in _FIELDS if isinstance(record.get(name), str))
    return next((text for text in texts if not text.startswith(("[{", "[]"))), None)


def _read(record: Record) -> dict[str, Any]:
    value, text = record.value, without_colours(_transcript(record.value) or "")
    # "result" is as often an answer as a verdict.
    verdict = outcome_fields(value["result"], verdict=True) if value.get("result") in (0, 1) else {}
    fields = verdict | stated(record, metadata={"gold_answer": first(value, "gt", "gt_answer")})
    if fields["task_id"] is None:
        fields["task_id"] = value.get("name")
    run = run_from_turns(transcript_turns(text), fields)
    if not run["steps"]:
        if text.strip() and not is_transcript(text) and split_task(text.strip())[0] == text.strip():
            raise InputError('the transcript has no line that starts with "Action:" or ">"')
    elif opening := run["steps"][0].get("observation"):
        task, run["steps"][0]["observation"] = split_task(opening)
        run["task"] = fields["task"] or task
    return run


FORMAT = Format("ReAct", "a ReAct transcript", lambda record: _transcript(record) is not None, _read)
