"""An example's call with the live run's values, each taken from where the example's came from."""

import json
import re
from collections.abc import Sequence
from typing import Any

from emg_neo4j.graph.runs import Run
from emg_neo4j.literals import bare_number
from emg_neo4j.slots import SHARED_BY, is_answer, is_private, placeholder
from emg_neo4j.suggestions.ledger import LONGEST_VALUE, Ledger, ledger_of
from emg_neo4j.trajectory import ToolCall
from emg_neo4j.wording import counterpart, is_identifier, shape_of

_WEIGHED = 12  # values of one field, among which the one that was asked for is sought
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
        step, arguments = calls[0][2], {}
        for name in step.action.arguments:
            values = (
                self._value(example, number, name, value)
                for example, number, other in calls
                if (value := other.action.arguments.get(name)) is not None
                and (other is step or (isinstance(value, str | int | float) and example.mention(str(value))))
            )
            found = None if is_answer(step.action.tool) else next((each for each in values if each is not None), None)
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
            told = told or (self._named(name) if example.mention(str(value)) else [])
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
        shape = shape_of(value) if isinstance(value, str) and is_identifier(value) else None
        first = None
        for option in (option for option in options if shape in (None, shape_of(str(option)))):
            if option not in spent:
                return option
            first = option if first is None else first
        # Ids of one kind need not be of one length. A field of the argument's own name vouches for them.
        return next(iter([*told, *live.used(name), *live.fields.get(name, ())]), None) if first is None else first

    def _told(self, example: Ledger, value: str | float) -> list[str | float]:
        """What the live task and messages say in the place where the example's said the value."""
        found, text = [], str(value)
        mention = example.mention(text)
        is_known_by_form = is_identifier(text) and (mention or not text.isalnum())
        for live in reversed(self._live.texts):
            if mention and (other := counterpart(mention[1], mention[0], live)):
                found.append(live.written(other))
            if is_known_by_form:
                found += [live.written(live.spans([word])[0]) for word in live.like(text.lower())]
        if isinstance(value, str):
            return [*found]
        return [json.loads(word) for word in map(bare_number, found) if _NUMBER.fullmatch(word)]

    def _named(self, name: str) -> list[str | float]:
        """The examples' choices for an argument that the live task and messages name, the latest first."""
        choices = [value for other, value in self._choices if other == name and isinstance(value, str)]
        return [value for text in reversed(self._live.texts) for value in choices if text.find(value)]
