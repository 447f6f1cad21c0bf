"""From the spans of a trace to a run: the core that every tracing format shares.

The actions are those that the model's outputs ask for, and any tool span that none asked for.
A result is what a later model call was shown, or else what the tool's span recorded.
"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Literal

from emg_neo4j.errors import InputError, LimitError
from emg_neo4j.limits import MAX_STEPS
from emg_neo4j.readers.content import text_of, tool_action
from emg_neo4j.readers.conversation import run_from_turns
from emg_neo4j.readers.formats.chat import answer, history
from emg_neo4j.readers.messages import Called, Returned, Said, Turn, is_message, turns_of
from emg_neo4j.readers.transcripts import without_result_label, written_calls
from emg_neo4j.readers.values import decoded, dig
from emg_neo4j.trajectory import in_utc

SpanKind = Literal["model", "tool", "other"]


@dataclass(frozen=True)
class Span:
    id: Any
    parent: Any
    start: Any  # ISO text, or a count since 1970
    kind: SpanKind
    name: str
    input: Any
    output: Any
    error: str | None = None
    call_id: str | None = None


@dataclass
class _Act:
    call: Called
    result: Returned | None = None
    traced: bool = False  # a tool span has been matched to it


def run_from_spans(spans: list[Span], fields: dict[str, Any]) -> dict[str, Any]:
    by_id = {span.id: span for span in spans}
    spans = sorted(by_id.values(), key=lambda span: (_time(span.start), span.kind != "other"))
    root = next((span for span in spans if span.parent not in by_id), spans[0])
    models = [span for span in spans if span.kind == "model"]
    if not any(span.input or span.output for span in models):
        if models and not any(span.kind == "tool" for span in spans) and not root.output:
            raise InputError("the model spans hold no messages; turn on content capture in the instrumentation")
        turns = _without_models(spans, root)
    else:
        trace = _Trace()
        for span in spans:
            if span.kind == "tool":
                trace.tool(span)
            elif span.kind == "model":
                trace.model(span, delegated=_inside_tool(span, by_id))
        turns = trace.turns(_asked(root.input) if root.kind == "other" else [])
    return run_from_turns(turns, {"time": _time(root.start) if root.start else None, **fields})


def _without_models(spans: list[Span], root: Span) -> list[Turn]:
    if root.kind == "other" and (messages := history(decoded(root.output))):
        turns = turns_of(messages)
        has_opening = any(isinstance(turn, Said) and turn.by == "user" for turn in turns)
        return turns if has_opening else _asked(root.input) + turns
    trace = _Trace()
    for span in spans:
        if span.kind == "tool":
            trace.tool(span)
    if root.kind != "other" or not root.input:
        return trace.turns([])
    return [*_asked(root.input), *trace.turns([]), *_answered(root.output)]


class _Trace:
    def __init__(self) -> None:
        self._events: list[Said | _Act] = []
        self._acts: list[_Act] = []
        self._by_id: dict[str, _Act] = {}
        self._history: list[Turn] = []  # what the first model call that acts was shown
        self._latest: dict[str | None, list[_Act]] = {}  # each conversation's latest calls
        self._unanswered: Said | None = None  # a reply, if a user answers it or nothing follows

    def model(self, span: Span, *, delegated: bool) -> None:
        shown, said = _asked(span.input), _answered(span.output)
        cut = max((n + 1 for n, turn in enumerate(shown) if _is_assistants(turn)), default=0)
        conversation = next((turn.text for turn in shown if isinstance(turn, Said) and turn.by == "user"), None)
        heard = self._results(shown[cut:], self._latest.get(conversation, []) if cut else [])
        if not self._acts:
            self._history, self._unanswered = shown, None
            self._events = [Said("thought", e.text) for e in self._events if isinstance(e, Said) and e not in shown]
        elif not delegated:
            if self._unanswered is not None and self._unanswered not in shown:
                self._events[-1:] = [Said("thought", e.text) if isinstance(e, Said) else e for e in self._events[-1:]]
            self._events += heard if cut else []
        self._latest[conversation] = []
        for turn in said:
            if isinstance(turn, Called):
                self._latest[conversation].append(self._act(turn))
            elif isinstance(turn, Returned):
                self._results([turn], self._latest[conversation])
            elif not delegated:
                self._events.append(turn)
        if not delegated:
            self._unanswered = said[-1] if said and isinstance(said[-1], Said) else None

    def tool(self, span: Span) -> None:
        output, action = decoded(span.output), tool_action(span.name, span.input)
        returned = turns_of([output]) if is_message(output) and "tool_call_id" in str(output) else []
        result = next((t for t in returned if isinstance(t, Returned)), Returned(text_of(span.output)))
        act = self._requested(span, action, result.id) or self._act(Called(action))
        act.traced = True
        act.result = Returned(result.text or span.error or "", error=result.error or span.error is not None)

    def turns(self, stated: list[Turn]) -> list[Turn]:
        """`stated` is the trace's own input, which is the opening without a prompt's preamble."""
        is_opening = all(turn in self._history for turn in stated) and not any(map(_is_assistants, self._history))
        turns = list(stated if stated and is_opening else self._history)
        for event in self._events:
            if isinstance(event, Said):
                turns.append(event)
            else:
                turns += [Called(event.call.action), event.result or Returned("")]
        return turns

    def _requested(self, span: Span, action: dict[str, Any], result_id: str | None) -> _Act | None:
        """The call that a tool's span carried out. Spans are often named like "running tool: search"."""
        act = self._by_id.get(span.call_id or result_id or "")
        if act is not None and not act.traced:
            return act
        names = {span.name, *re.findall(r"[\w-]+", span.name)}
        named = [act for act in self._acts if not act.traced and str(act.call.name) in names]
        same = (act for act in named if dig(act.call.action, "arguments") == action["arguments"])
        return next(same, named[0] if named else None)

    def _act(self, call: Called) -> _Act:
        if len(self._acts) == MAX_STEPS:
            raise LimitError(f"the run's steps are over the limit of {MAX_STEPS:,}")
        self._acts.append(act := _Act(call))
        self._events.append(act)
        if call.id:
            self._by_id[call.id] = act
        return act

    def _results(self, news: list[Turn], latest: list[_Act]) -> list[Said]:
        """Give the calls their results, and return what is left: the user's speech."""
        waiting, heard = list(latest), []
        for turn in news:
            act = waiting[0] if waiting else None
            if isinstance(turn, Said) and act is None:
                heard.append(turn)
            elif isinstance(turn, Said):
                turn = Returned(without_result_label(turn.text))
            if isinstance(turn, Returned) and (act := self._by_id.get(turn.id or "", act)):
                act.result = Returned(turn.text, error=turn.error or bool(act.result and act.result.error))
                waiting = [other for other in waiting if other is not act]
        return heard


def _is_assistants(turn: Turn) -> bool:
    return isinstance(turn, Called) or (isinstance(turn, Said) and turn.by != "user")


def _inside_tool(span: Span, by_id: dict[Any, Span]) -> bool:
    seen = set()
    while span.parent in by_id and span.parent not in seen:
        seen.add(span.parent)
        span = by_id[span.parent]
        if span.kind == "tool":
            return True
    return False


def _asked(value: Any) -> list[Turn]:
    value = decoded(value)
    batch = dig(value, "messages.0")
    messages = batch if isinstance(batch, list) and any(map(is_message, batch)) else history(value)
    if messages is None or not any(is_message(m) or isinstance(m, list) for m in messages):
        if isinstance(value, dict):
            value = dig(value, "prompts.0") or (next(iter(value.values())) if len(value) == 1 else value)
        return [Said("user", text_of(value))] if value else []
    # LangChain's Langfuse handler appends each tool's definition as a message.
    return turns_of(message for message in messages if dig(message, "content.function.name") is None)


def _answered(value: Any) -> list[Turn]:
    found = decoded(value)
    if dig(found, "tool_calls") or dig(found, "toolCalls"):
        found = {"role": "assistant", **found}
    generation = dig(found, "generations.0.0") or dig(found, "generations.0")
    messages = answer(dig(generation, "message") or dig(found, "messages") or found)
    text = dig(generation, "text") or dig(found, "output") or value
    turns = turns_of(messages or [("assistant", text_of(text))])
    if any(isinstance(turn, Called) for turn in turns):
        return turns
    return [found for turn in turns for found in written_calls(turn)]


def _time(value: Any) -> datetime:
    if isinstance(value, str) and not value.isdecimal():
        return in_utc(datetime.fromisoformat(value))
    seconds = float(value or 0)
    while 1e11 < seconds < 1e21:  # in thousandths, millionths or billionths
        seconds /= 1000
    return datetime.fromtimestamp(seconds, UTC)
