"""OpenTelemetry spans, as OTLP JSON or as an SDK prints them, in the GenAI or OpenInference conventions."""

import base64
from collections.abc import Iterator
from typing import Any

from emg_neo4j.readers.formats.base import Format, Record
from emg_neo4j.readers.traces import Span, SpanKind, run_from_spans
from emg_neo4j.readers.values import decoded, dig, first, objects

_KINDS: dict[str, SpanKind] = {
    **dict.fromkeys(("llm", "chat", "text_completion", "generate_content", "completion"), "model"),
    **dict.fromkeys(("tool", "execute_tool"), "tool"),
}
_KIND_NAMES = ("openinference.span.kind", "gen_ai.operation.name", "traceloop.span.kind", "llm.request.type")


def _matches(record: dict[str, Any]) -> bool:
    if not record.keys().isdisjoint(("resourceSpans", "resource_spans", "scopeSpans")):
        return True
    return _trace_id(record) is not None and _span_id(record) is not None


def _trace_id(span: dict[str, Any]) -> Any:
    return first(span, "traceId", "trace_id") or dig(span, "context.trace_id")


def _span_id(span: dict[str, Any]) -> Any:
    return first(span, "spanId", "span_id") or dig(span, "context.span_id")


def _pieces(record: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    spans = [
        span
        for resource in objects(first(record, "resourceSpans", "resource_spans") or [record], "resourceSpans")
        for scope in objects(first(resource, "scopeSpans", "scope_spans"), "scopeSpans")
        for span in objects(scope.get("spans"), "spans")
    ]
    for span in [record] if _span_id(record) else spans:
        # Phoenix's tables have a column for each attribute.
        columns = {k.removeprefix("attributes."): v for k, v in span.items() if k.startswith("attributes.")}
        yield _in_hex(_trace_id(span)), {**span, "attributes": _attributes(span) | columns}


def _in_hex(trace_id: Any) -> str:
    """Protobuf's own JSON writes ids in base64, and everything else shows them in hex."""
    text = str(trace_id)
    return base64.b64decode(text).hex() if len(text) == 24 and text.endswith("==") else text.removeprefix("0x")


def _attributes(holder: dict[str, Any]) -> dict[str, Any]:
    found = holder.get("attributes") or {}
    return found if isinstance(found, dict) else {item["key"]: _value(item.get("value")) for item in found}


def _value(typed: dict[str, Any] | None) -> Any:
    for kind, value in (typed or {}).items():
        if kind.startswith("array"):
            return [_value(item) for item in value.get("values", ())]
        if kind.startswith("kvlist"):
            return _attributes({"attributes": value.get("values")})
        return int(value) if kind.startswith("int") else value
    return None


def _read(record: Record) -> dict[str, Any]:
    trace_id = _in_hex(_trace_id(record.value[0]))
    fields = {
        "run_id": trace_id,
        "task_id": _anywhere(record.value, "task_id", "task.id"),
        "metadata": {"session_id": session} if (session := _anywhere(record.value, "session.id")) else {},
    }
    return run_from_spans([_span(span) for span in record.value], fields)


def _anywhere(spans: list[dict[str, Any]], *names: str) -> Any:
    return next(filter(None, (_attribute(span["attributes"], *names) for span in spans)), None)


def _attribute(attributes: dict[str, Any], *names: str) -> Any:
    return next((found for name in names if (found := dig(attributes, name)) is not None), None)


def _span(span: dict[str, Any]) -> Span:
    attributes = span["attributes"]
    events = [
        (first(e, "name", "event_name"), _attributes(e))
        for e in objects(first(span, "events", "span_events"), "events")
    ]
    for name, more in events:
        if name == "gen_ai.client.inference.operation.details":
            attributes = more | attributes
    kind = _KINDS.get(str(_attribute(attributes, *_KIND_NAMES) or span.get("span_kind")).lower(), "other")
    shown, said = _exchange(attributes, events, kind)
    failed = first(span, "status_code") or dig(span, "status.code") or dig(span, "status.status_code")
    cause = dig(span, "status.message") or dig(span, "status.description") or span.get("status_message")
    name = _attribute(attributes, "gen_ai.tool.name", "tool.name", "traceloop.entity.name") or span.get("name")
    return Span(
        id=_span_id(span),
        parent=first(span, "parentSpanId", "parent_span_id", "parent_id"),
        start=first(span, "startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime"),
        kind=kind,
        name=str(name).removeprefix("execute_tool "),
        input=shown or _attribute(attributes, "input.value", "traceloop.entity.input"),
        output=said or _attribute(attributes, "output.value", "traceloop.entity.output"),
        error=str(cause or "") if failed == 2 or str(failed).upper().endswith("ERROR") else None,
        call_id=_attribute(attributes, "gen_ai.tool.call.id", "tool.id"),
    )


def _exchange(attributes: dict[str, Any], events: list[tuple[Any, dict[str, Any]]], kind: SpanKind) -> tuple[Any, Any]:
    """What went into the span and what came out."""
    # The first GenAI conventions made an event of each message.
    shown = [
        {**fields, "role": name.split(".")[1], "content": decoded(fields.get("content"))}
        for name, fields in events
        if str(name).startswith("gen_ai.") and name.endswith(".message")
    ]
    choices = [decoded(fields.get("message")) for name, fields in events if name == "gen_ai.choice"]
    if kind == "tool":
        return (
            _attribute(attributes, "gen_ai.tool.call.arguments", "tool_arguments", "gcp.vertex.agent.tool_call_args")
            or dig(shown, "0.content"),
            _attribute(attributes, "gen_ai.tool.call.result", "tool_response", "gcp.vertex.agent.tool_response")
            or dig(choices, "0"),
        )
    shown = _messages(attributes, "gen_ai.input.messages", "llm.input_messages", "gen_ai.prompt") or shown
    said = _messages(attributes, "gen_ai.output.messages", "llm.output_messages", "gen_ai.completion")
    if not isinstance(said := said or choices[:1], list):
        return shown, said
    return shown, [{"role": "assistant", **(m if isinstance(m, dict) else {"content": m})} for m in said]


def _messages(attributes: dict[str, Any], *names: str) -> Any:
    for name in names:
        start = name + "."
        flat = {key.removeprefix(start): value for key, value in attributes.items() if key.startswith(start)}
        if found := _nested(flat or decoded(dig(attributes, name))):
            return found
    return None


def _nested(value: Any) -> Any:
    """Flattened attributes, such as "0.message.tool_calls.0.tool_call.id", as the messages they spell."""
    if isinstance(value, list):
        return [_nested(item) if isinstance(item, dict) and _is_wrapped(item) else item for item in value]
    if not isinstance(value, dict):
        return value
    groups: dict[str, Any] = {}
    for key, item in value.items():
        head, _, rest = key.partition(".")
        groups[head] = item if not rest else groups.get(head, {}) | {rest: item}
    if _is_wrapped(groups):
        return _nested(next(iter(groups.values())))
    if groups and all(map(str.isdecimal, groups)):
        return [_nested(groups[key]) for key in sorted(groups, key=int)]
    nested = {key: item if key == "arguments" else _nested(item) for key, item in groups.items()}
    return {"content": nested.pop("contents"), **nested} if "contents" in nested else nested


def _is_wrapped(fields: dict[str, Any]) -> bool:
    return {key.partition(".")[0] for key in fields} in ({"message"}, {"message_content"}, {"tool_call"})


FORMAT = Format("OpenTelemetry", "OpenTelemetry spans", _matches, _read, _pieces)
