"""LangSmith's runs: flat or nested, and whole or as the "post" and "patch" halves that its client sends."""

from collections.abc import Iterator
from typing import Any

from emg_neo4j.readers.formats.base import Format, Record
from emg_neo4j.readers.traces import Span, SpanKind, run_from_spans
from emg_neo4j.readers.values import dig, first, objects

_KINDS: dict[str, SpanKind] = {"llm": "model", "tool": "tool"}


def _matches(record: dict[str, Any]) -> bool:
    return ("run_type" in record or "dotted_order" in record) and first(record, "id", "run_id") is not None


def _pieces(run: dict[str, Any], trace_id: str | None = None) -> Iterator[tuple[str, Any]]:
    trace_id = trace_id or str(first(run, "trace_id", "id", "run_id"))
    yield trace_id, {**run, "trace_id": trace_id, "child_runs": None}
    for child in objects(run.get("child_runs"), "child_runs"):
        yield from _pieces({"parent_run_id": first(run, "id", "run_id"), **child}, trace_id)


def _read(record: Record) -> dict[str, Any]:
    runs: dict[str, dict[str, Any]] = {}
    for piece in record.value:
        known = {name: value for name, value in piece.items() if value is not None}
        runs.setdefault(first(piece, "id", "run_id"), {}).update(known)
    root = next((run for run in runs.values() if "parent_run_id" not in run), record.value[0])
    scores = {name: dig(stats, "avg") for name, stats in (root.get("feedback_stats") or {}).items()}
    fields = {
        "run_id": root["trace_id"],
        "task_id": dig(root, "extra.metadata.task_id") or root.get("reference_example_id"),
        "tags": root.get("tags"),
        "ended": "error" if root.get("error") else None,
        "metadata": {"scores": scores} if scores else {},
    }
    return run_from_spans([_span(id, run) for id, run in runs.items()], fields)


def _span(id: str, run: dict[str, Any]) -> Span:
    return Span(
        id=id,
        parent=run.get("parent_run_id"),
        start=run.get("start_time"),
        kind=_KINDS.get(str(run.get("run_type")), "other"),
        name=str(run.get("name")),
        input=_unwrapped(run.get("inputs"), "input"),
        output=_unwrapped(run.get("outputs"), "output"),
        error=str(run["error"]) if run.get("error") else None,
        call_id=dig(run, "extra.tool_call_id"),
    )


def _unwrapped(value: Any, name: str) -> Any:
    return value[name] if isinstance(value, dict) and value.keys() == {name} else value


FORMAT = Format("LangSmith", "LangSmith runs", _matches, _read, _pieces)
