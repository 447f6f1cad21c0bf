"""Langfuse: a trace with its observations, or the rows of an export of observations."""

import json
from collections.abc import Iterator
from typing import Any

from emg_neo4j.errors import InputError
from emg_neo4j.readers.formats.base import Format, Record
from emg_neo4j.readers.traces import Span, SpanKind, run_from_spans
from emg_neo4j.readers.values import decoded, dig, first
from emg_neo4j.text import quoted

_KINDS: dict[str, SpanKind] = {
    "GENERATION": "model",
    "TOOL": "tool",
    **dict.fromkeys(("SPAN", "EVENT", "AGENT", "CHAIN", "RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL"), "other"),
}


def _is_observation(record: dict[str, Any]) -> bool:
    return all(first(record, *names) for names in (("traceId", "trace_id"), ("startTime", "start_time"), ("type",)))


def _matches(record: dict[str, Any]) -> bool:
    if isinstance(record.get("observations"), list):
        return isinstance(record.get("trace"), dict) or ("id" in record and "timestamp" in record)
    return _is_observation(record)


def _pieces(record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    if _is_observation(record):
        yield str(first(record, "traceId", "trace_id")), record
        return
    trace = record["trace"] if isinstance(record.get("trace"), dict) else record
    yield str(trace["id"]), {name: value for name, value in trace.items() if name != "observations"}
    # The list of traces gives only the ids of their observations.
    for observation in record["observations"] or trace.get("observations") or ():
        if isinstance(observation, dict):
            yield str(trace["id"]), observation


def _read(record: Record) -> dict[str, Any]:
    observations = [piece for piece in record.value if _is_observation(piece)]
    trace: dict[str, Any] = next((piece for piece in record.value if not _is_observation(piece)), {})
    scores = {
        score["name"]: first(score, "stringValue") if score.get("dataType") == "CATEGORICAL" else score.get("value")
        for score in trace.get("scores") or ()
        if isinstance(score, dict)
    }
    metadata = {"scores": scores, "session_id": first(trace, "sessionId", "session_id")}
    fields = {
        "run_id": trace.get("id") or first(observations[0], "traceId", "trace_id"),
        "task_id": dig(decoded(trace.get("metadata")), "task_id"),
        "tags": trace.get("tags"),
        "metadata": {name: value for name, value in metadata.items() if value},
    }
    spans = [_span(observation) for observation in observations]
    if trace and not any(span.parent is None and span.kind == "other" and span.input for span in spans):
        start = min([span.start for span in spans], default=trace.get("timestamp"))
        spans.insert(0, Span("trace", None, start, "other", "", _field(trace, "input"), _field(trace, "output")))
    return run_from_spans(spans, fields)


def _span(observation: dict[str, Any]) -> Span:
    name, kind = str(observation.get("name")), str(observation["type"]).strip().upper()
    if kind not in _KINDS:
        raise InputError(f"an observation's type is {quoted(kind, 30)}; expected one of {', '.join(_KINDS)}")
    return Span(
        id=observation["id"],
        parent=first(observation, "parentObservationId", "parent_observation_id"),
        start=first(observation, "startTime", "start_time"),
        kind=_KINDS[kind],
        name=name.removeprefix("running tool: ").removeprefix("execute_tool "),
        input=_field(observation, "input"),
        output=_field(observation, "output"),
        error=str(observation.get("statusMessage") or "") if observation.get("level") == "ERROR" else None,
    )


def _field(holder: dict[str, Any], name: str) -> Any:
    """A download from the web interface encodes a text as JSON once more."""
    value = holder.get(name)
    if isinstance(value, str) and value.startswith('"'):
        try:
            return json.loads(value)
        except ValueError:
            pass
    return value


FORMAT = Format("Langfuse", "a Langfuse trace", _matches, _read, _pieces)
