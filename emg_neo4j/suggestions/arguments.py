"""An example's call with the live run's values, each taken from where the example's came from."""

import json
import re
from collections.abc import Sequence
from typing import Any

from emg_neo4j.counterparts import counterpart
from emg_neo4j.graph.runs import Run
from emg_neo4j.literals import bare_number
from emg_neo4j.slots import SHARED_BY, is_answer, is_private, placeholder
from emg_neo4j.suggestions.ledger import LONGEST_VALUE, Ledger, ledger_of
from emg_neo4j.trajectory import ToolCall
from emg_neo4j.wording import Span, Words, is_identifier, shape_of

_WEIGHED = 12  # values of one field, among which the one that was asked for is sought
_NEGATIONS = frozenset({"no", "not", "never", "than"})
_DIGITS = re.compile(r"\d+")
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,17})(?:\.[0-9]+)?")

Place = tuple[Ledger, int]  # an example, and the number of one of its calls


class Filler:
    def __init__(self, live: Ledger, examples: Sequence[Run]) -> None:
        self._live = live
        users: dict[tuple[str, Any], set[str]] = {}
        for run in examples:
            for step in ledger_of(run).calls:
                for name, value in step.action.arguments.items():
                    if not is_private(value, name):
                        users.setdefault((name, value), set()).add(run.task)
        self._choices = {pair: len(tasks) for pair, tasks in users.items()}  # plain values, and how many tasks had each

    def filled(self, places: list[Place]) -> ToolCall:
        """The first example's call. Where the live task is worded otherwise, another example may show the value."""
        calls = [(example, number, example.calls[number]) for example, number in places]
        step = calls[0][2]
        given = step.action.arguments
        arguments: dict[str, Any] = {}
        for name in given:
            values = (
                self._value(example, number, name, value)
                for example, number, other in calls
                if (value := other.action.arguments.get(name)) is not None
                and (other is step or (isinstance(value, str | int | float) and example.mention(str(value))))
            )
            # Where the example gave two values, one cannot be both.
            taken = [arguments[other] for other in arguments if given[other] != given[name] and _is_id(given[other])]
            fresh = (each for each in values if each is not None and each not in taken)
            found = None if is_answer(step.action.tool) else next(fresh, None)
            arguments[name] = placeholder(name) if found is None else found
        written = step.written if isinstance(step.written, ToolCall) else ToolCall(name=step.action.name)
        spelling = {name.casefold(): name for name in written.arguments}
        tool = written.name if written.name.casefold() == step.action.tool else step.action.name
        return ToolCall.model_construct(
            name=tool, arguments={spelling.get(name, name): v for name, v in arguments.items()}
        )

    def _value(self, example: Ledger, number: int, name: str, value: Any) -> Any:
        """The live value that came from where the example's did."""
        live, tool = self._live, example.calls[number].action.tool
        if not isinstance(value, str | int | float) or len(str(value)) > LONGEST_VALUE:
            return None
        told = self._told(example, value)
        earlier = (step.action.arguments.get(name) for step in example.calls[:number] if step.valid)
        if (name, value) in self._choices:
            named = self._named(name) if example.mention(str(value)) else []
            told = [each for each in told if each in named] or named or told
            if told or self._choices[name, value] >= SHARED_BY:
                return next(iter(told), value)
        if value in earlier and live.used(name):
            options = live.used(name)
        else:
            origin = example.origins.get(str(value), name)
            listed = list(dict.fromkeys([*live.fields.get(origin, ()), *live.fields.get(name, ())]))
            nearest = sorted(listed[:_WEIGHED], key=live.asked_for, reverse=True) if len(listed) > 1 else listed
            options = [*told, *nearest, *listed[_WEIGHED:]]
        # A tool with one argument is usually called for one record after another.
        spent = live.used(name, tool) if len(example.calls[number].action.arguments) == 1 else []
        shape = shape_of(value) if _is_id(value) else None
        first = None
        for option in (option for option in options if shape in (None, shape_of(str(option)))):
            if option not in spent:
                return option
            first = option if first is None else first
        # Ids of one kind need not have as many digits.
        alike = (each for each in options if _DIGITS.sub("9", str(each)) == _DIGITS.sub("9", str(value)))
        return next(alike, None) if first is None else first

    def _told(self, example: Ledger, value: str | float) -> list[str | float]:
        """What the live task and messages say in the place where the example's said the value."""
        found, text = [], str(value)
        mention = example.mention(text)
        is_known_by_form = is_identifier(text) and (mention or not text.isalnum())
        for live in reversed(self._live.texts):
            other = mention and counterpart(mention[1], mention[0], live)
            alike = [live.spans([word])[0] for word in live.like(text.lower())] if is_known_by_form else []
            for span in self._asked_first(live, [other, *alike] if other else alike):
                is_amount = span in live.literals and not isinstance(value, str)
                found.append(bare_number(live.written(span)) if is_amount else live.written(span))
        if isinstance(value, str):
            return [*found]
        return [json.loads(word) for word in found if _NUMBER.fullmatch(word)]

    def _asked_first(self, text: Words, spans: list[Span]) -> list[Span]:
        """In a result with a record on each line, that on the line which has most of the task's words."""
        task = self._live.texts[0]
        if text is task or "\n" not in text.places or len(spans) > _WEIGHED:
            return spans
        return sorted(spans, key=lambda span: -len(task.content & text.line_of(text.folded[span[0]])))

    def _named(self, name: str) -> list[str | float]:
        """The examples' choices for an argument that the live task and messages name, the latest first."""
        choices = [value for other, value in self._choices if other == name and isinstance(value, str)]
        found = ((text, text.find(value), value) for text in reversed(self._live.texts) for value in choices)
        return [value for text, span, value in found if span and text.folded[span[0] - 1] not in _NEGATIONS]


def _is_id(value: object) -> bool:
    return isinstance(value, str) and is_identifier(value)
