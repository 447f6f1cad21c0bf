"""Suggesting tool calls: the examples vote on the tool, and the live run supplies the arguments."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from operator import eq
from typing import Any
from weakref import WeakKeyDictionary

from emg_neo4j.graph.actions import CALL, SHELL, normalize_action
from emg_neo4j.graph.observations import parse_structure
from emg_neo4j.graph.profile import Profile
from emg_neo4j.graph.runs import NormalStep, Run
from emg_neo4j.slots import SHARED_BY, is_answer, is_private, placeholder
from emg_neo4j.trajectory import ToolCall
from emg_neo4j.wording import Words, counterpart, is_identifier, shape_of, words

_FOLLOWED = 20
_HISTORY = 4  # calls compared
_LONGEST_RUN = 200
_LONGEST_VALUE = 80
_MOST_FIELDS = 2000
_SHARPNESS = 1000
_MOST_TOOLS = 5

Past = tuple[tuple[str, ...], frozenset[str]]


class Ledger:
    """The calls of one run, and the values that it has seen, by field and in prose."""

    def __init__(self, task: str) -> None:
        self.calls: list[NormalStep] = []
        self.pasts: dict[int, Past] = {}  # what came before each call that was not refused
        self.texts: list[Words] = [words(task)]
        self.fields: dict[str, list[Any]] = {}
        self.origins: dict[str, str] = {}  # the field in which each value first came

    def observe(self, text: str, field: str = "") -> None:
        if (structure := parse_structure(text)) is not None:
            leaves = list(_leaves(structure, field))[:_MOST_FIELDS]
        elif field and len(text.split()) == 1:
            leaves = [(field, text.strip())]
        else:
            leaves = []
            self.texts += [words(text)] if text.strip() and words(text) not in self.texts else []
        for name, value in leaves:
            self.origins.setdefault(str(value), name)
            if value not in (values := self.fields.setdefault(name, [])):
                values.append(value)

    def push(self, step: NormalStep) -> None:
        is_call = step.action.type in (CALL, SHELL)
        if is_call and step.valid:
            self.pasts[len(self.calls)] = self.history()
        self.calls += [step] if is_call else []
        if step.valid:
            self.observe(step.result, f"{step.action.tool}()" if is_call else "")

    def history(self) -> Past:
        """The tools of the latest calls, backwards, with "" for the start; and all the tools used."""
        tools = [self.calls[number].action.tool for number in self.pasts]
        return (*reversed(tools), "")[:_HISTORY], frozenset(tools)

    def used(self, name: str, tool: str | None = None) -> list[Any]:
        """The values that an argument has had, the latest first."""
        calls = (step for step in reversed(self.calls) if tool is None or step.action.tool == tool)
        return [step.action.arguments[name] for step in calls if name in step.action.arguments and (tool or step.valid)]


class Caller:
    def __init__(self, task: str, examples: Sequence[tuple[Run, float]], profile: Profile) -> None:
        self._profile = profile
        self._live = Ledger(task)
        ledgers = ((run, _ledger_of(run), near) for run, near in examples if run.success)
        self._examples = [example for example in ledgers if example[1].calls][:_FOLLOWED]
        self._users: dict[tuple[str, str], set[str]] = {}
        for run, ledger, _ in self._examples:
            for step in ledger.calls:
                for name, value in step.action.arguments.items():
                    if not is_private(value, name):
                        self._users.setdefault((name, str(value)), set()).add(run.task_key)

    def observe(self, text: str) -> None:
        self._live.observe(text)

    def push(self, step: NormalStep) -> None:
        if self._examples:
            self._live.push(step)

    def votes(self, candidates: Sequence[ToolCall] | None) -> Iterator[tuple[ToolCall, float, str]]:
        tools = self._next_tools()
        total = sum(weight for votes in tools.values() for weight, *_ in votes)
        for tool, votes in sorted(tools.items(), key=lambda item: -sum(vote[0] for vote in item[1]))[:_MOST_TOOLS]:
            _, _, ledger, number = max(votes, key=lambda vote: vote[0])
            call = self._filled(ledger, number)
            if candidates is None:
                known = [value != placeholder(name) for name, value in call.arguments.items()]
                options = (
                    [(call, 1.0 if any(known) or not known else 0.4)]
                    if ledger.calls[number].action.type != SHELL
                    else []
                )
            else:
                options = [(other, self._agreement(call, other)) for other in candidates if self._is(other, tool)]
            for option, fit in options:
                fit *= 0.2 if self._was_made(option) else 1
                yield from ((option, fit * weight / total, run_id) for weight, run_id, _, _ in votes)

    def _next_tools(self) -> dict[str, list[tuple[float, str, Ledger, int]]]:
        """Each example's calls, weighted by how well what came before them matches the live run."""
        recent, done = self._live.history()
        tools: dict[str, list[tuple[float, str, Ledger, int]]] = {}
        for run, ledger, near in self._examples:
            places = [(_fit(recent, done, *past), number) for number, past in ledger.pasts.items()]
            for fit, number in sorted(places, reverse=True)[:3]:
                vote = (fit * _SHARPNESS**near, run.id, ledger, number)
                tools.setdefault(ledger.calls[number].action.tool, []).append(vote)
        return tools

    def _filled(self, example: Ledger, number: int) -> ToolCall:
        step = example.calls[number]
        arguments = {}
        for name, value in step.action.arguments.items():
            found = None if is_answer(step.action.tool) else self._value(example, number, name, value)
            arguments[name] = placeholder(name) if found is None else found
        written = step.written if isinstance(step.written, ToolCall) else ToolCall(name=step.action.name)
        spelling = {name.casefold(): name for name in written.arguments}
        tool = written.name if written.name.casefold() == step.action.tool else step.action.name
        return ToolCall(name=tool, arguments={spelling.get(name, name): v for name, v in arguments.items()})

    def _value(self, example: Ledger, number: int, name: str, value: Any) -> Any:
        """The live value that came from where the example's did."""
        live, tool = self._live, example.calls[number].action.tool
        if not isinstance(value, str | int | float) or len(str(value)) > _LONGEST_VALUE:
            return None
        earlier = [step.action for step in example.calls[:number] if step.valid]
        if any(action.arguments.get(name) == value for action in earlier) and live.used(name):
            options = live.used(name)
        else:
            options = [*self._told(example, str(value)), *live.fields.get(example.origins.get(str(value), name), [])]
            options += live.fields.get(name, [])
            if is_identifier(str(value)):
                options = [option for option in options if shape_of(str(option)) == shape_of(str(value))]
        if len(self._users.get((name, str(value)), ())) >= SHARED_BY:
            options = [*self._told(example, str(value)), value]
        spent = live.used(name, tool) if len(example.calls[number].action.arguments) == 1 else []
        return next((option for option in options if option not in spent), next(iter(options), None))

    def _told(self, example: Ledger, value: str) -> list[str]:
        """What the live task and messages say in the place where the example's said the value."""
        found = []
        spans = ((text, text.find(value)) for text in example.texts)
        source, span = next(((text, span) for text, span in spans if span), (None, None))
        for text in reversed(self._live.texts):
            if source and span and (other := counterpart(span, source, text)):
                found.append(text.written(other))
            if is_identifier(value) and (source or not value.isalnum()):
                shaped = text.shaped(shape_of(value.lower()))
                found += [text.written(text.spans([word])[0]) for word in shaped]
        return found

    def _is(self, call: ToolCall, tool: str) -> bool:
        return call.name == tool or normalize_action(ToolCall(name=call.name), self._profile).tool == tool

    def _agreement(self, call: ToolCall, other: ToolCall) -> float:
        same = sum(other.arguments.get(name) == value for name, value in call.arguments.items())
        return (1 + same) / (1 + len(call.arguments))

    def _was_made(self, call: ToolCall) -> bool:
        return any(step.written == call for step in self._live.calls)


@lru_cache(maxsize=16384)
def _fit(recent: tuple[str, ...], done: frozenset[str], before: tuple[str, ...], met: frozenset[str]) -> float:
    matched = sum(takewhile(bool, map(eq, recent, before)))
    return math.exp(0.75 * matched + bool(matched) - 0.65 * len(done ^ met))


_ledgers: WeakKeyDictionary[Run, Ledger] = WeakKeyDictionary()


def _ledger_of(run: Run) -> Ledger:
    if (ledger := _ledgers.get(run)) is None:
        ledger = _ledgers[run] = Ledger(run.task)
        if any(step.action.tool for step in run.steps):
            ledger.observe(run.steps[0].observation)
            for step in run.steps[:_LONGEST_RUN]:
                ledger.push(step)
    return ledger


def _leaves(value: Any, name: str, depth: int = 0) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and depth < 8:
        for key, item in value.items():
            yield from _leaves(item, key, depth + 1)
    elif isinstance(value, list) and depth < 8:
        for item in value:
            yield from _leaves(item, name, depth + 1)
    elif isinstance(value, str | int | float) and len(str(value)) <= _LONGEST_VALUE:
        yield name, value
