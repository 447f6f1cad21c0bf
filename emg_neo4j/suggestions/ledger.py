"""The tool calls of a run, and the values that it had seen for their arguments."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from emg_neo4j.graph.actions import CALL, SHELL
from emg_neo4j.graph.observations import parse_structure
from emg_neo4j.graph.runs import NormalStep, Run, per_run
from emg_neo4j.slots import is_private
from emg_neo4j.trajectory import REPLY
from emg_neo4j.wording import Span, Words, words

LONGEST_VALUE = 80
_HISTORY = 4  # calls compared
_LONGEST_RUN = 200
_MOST_FIELDS = 2000
_MOST_RECORDS = 20
_DEEPEST = 8

Past = tuple[tuple[str, ...], frozenset[str]]
State = dict[str, bool | str]


class Ledger:
    def __init__(self, task: str) -> None:
        self.calls: list[NormalStep] = []
        self.pasts: dict[int, Past] = {}  # what came before each call that was not refused
        self.states: dict[int, State] = {}  # and the flags and choices in the result before it
        self.state: State = {}
        self.refusals: dict[int, str] = {}  # and the tool that had just been refused
        self.refused = ""
        self.replies: set[int] = set()  # the calls that came straight after a reply
        self.texts: list[Words] = [words(task)]
        self.fields: dict[str, dict[Any, None]] = {}
        self.origins: dict[str, str] = {}  # the field in which each value first came
        self._records: dict[str, dict[str, Any]] = {}  # the object in which each value first came
        self._said = set(words(task).content)
        self._mentions: dict[str, tuple[Words, Span] | None] = {}

    def observe(self, text: str, field: str = "") -> None:
        if (structure := parse_structure(text)) is not None:
            leaves = list(islice(_leaves(structure, field, {}), _MOST_FIELDS))
        elif field and len(text.split()) == 1:
            leaves = [(field, text.strip(), {})]
        else:
            leaves = []
            self.texts += [words(text)] if text.strip() and words(text) not in self.texts else []
            self._said |= words(text).content
        for name, value, record in leaves:
            self._records.setdefault(str(value), record)
            self.origins.setdefault(str(value), name)
            self.fields.setdefault(name, {})[value] = None

    def push(self, step: NormalStep) -> None:
        is_call = step.action.type in (CALL, SHELL)
        if step.valid:
            self.observe(step.result, f"{step.action.tool}()" if is_call else "")
        if step.action.type == REPLY:
            self.replies.add(len(self.calls))
        if not is_call:
            return
        if step.valid:
            self._note_the_past()
            self.state = self._state_in(step.result)
        self.refused = "" if step.valid else step.action.tool
        self.calls.append(step)

    def close(self) -> None:
        """Note the end of a finished run, as if it were one more call."""
        self._note_the_past()

    def history(self) -> Past:
        """The tools of the latest calls, backwards, with "" for the start; and all the tools used."""
        tools = [self.calls[number].action.tool for number in self.pasts]
        return (*reversed(tools), "")[:_HISTORY], frozenset(tools)

    def mention(self, value: str) -> tuple[Words, Span] | None:
        """Where the task or a message of a finished run first has a value."""
        if value not in self._mentions:
            spans = ((text, text.find(value) or text.find_amount(value)) for text in self.texts)
            self._mentions[value] = next(((text, span) for text, span in spans if span), None)
        return self._mentions[value]

    def asked_for(self, value: object) -> int:
        """How many of the other values in a value's record the task or the user has named."""
        return self._named_in(self._records.get(str(value), {}))

    def used(self, name: str, tool: str | None = None) -> list[Any]:
        """The values that an argument has had, the latest first."""
        calls = (step for step in reversed(self.calls) if tool is None or step.action.tool == tool)
        return [step.action.arguments[name] for step in calls if name in step.action.arguments and (tool or step.valid)]

    def _note_the_past(self) -> None:
        number = len(self.calls)
        self.pasts[number], self.states[number], self.refusals[number] = self.history(), self.state, self.refused

    def _named_in(self, record: dict[str, Any]) -> int:
        texts = (other for other in record.values() if isinstance(other, str) and len(other) <= LONGEST_VALUE)
        return sum(bool(said := words(text).content) and said <= self._said for text in texts)

    def _state_in(self, result: str) -> State:
        """A result's flags and choices. Of a list, those of the one record that was asked for."""
        structure = parse_structure(result)
        record: dict[str, Any] = structure if isinstance(structure, dict) else {"": structure}
        lists = [each for each in record.values() if isinstance(each, list)]
        listed = [each for each in lists[0][:_MOST_RECORDS] if isinstance(each, dict)] if len(lists) == 1 else []
        named = [self._named_in(each) for each in listed]
        if named and named.count(max(named)) == 1:
            record = listed[named.index(max(named))] | record
        return {name: value for name, value in islice(record.items(), _MOST_FIELDS) if not is_private(value, name)}


@per_run
def ledger_of(run: Run) -> Ledger:
    ledger = Ledger(run.task)
    if any(step.action.tool for step in run.steps):
        ledger.observe(run.steps[0].observation)
        for step in run.steps[:_LONGEST_RUN]:
            ledger.push(step)
        if len(run.steps) <= _LONGEST_RUN:
            ledger.close()
    return ledger


def _leaves(value: Any, name: str, record: dict[str, Any], depth: int = 0) -> Iterator[tuple[str, Any, dict[str, Any]]]:
    """Each plain value, after its field's name and before the object that holds it."""
    if isinstance(value, dict) and depth < _DEEPEST:
        for key, item in value.items():
            yield from _leaves(item, key, value, depth + 1)
    elif isinstance(value, list) and depth < _DEEPEST:
        for item in value:
            yield from _leaves(item, name, record, depth + 1)
    elif isinstance(value, str | int | float) and len(str(value)) <= LONGEST_VALUE:
        yield name, value, record
