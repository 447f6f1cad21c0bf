"""Suggesting tool calls: the examples vote on the tool, on a reply, or on being done."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import takewhile
from operator import eq

from emg_neo4j.corrections.effects import odds_from_name
from emg_neo4j.graph.actions import SHELL, normalize_action
from emg_neo4j.graph.profile import Profile
from emg_neo4j.graph.runs import NormalStep, Run
from emg_neo4j.slots import SHARED_BY, is_answer, placeholder
from emg_neo4j.suggestions.arguments import Filler, Place
from emg_neo4j.suggestions.ledger import Ledger, ledger_of
from emg_neo4j.trajectory import REPLY, ToolCall
from emg_neo4j.wording import words

_FOLLOWED = 20  # examples
_MOST_TOOLS = 8
_LONG_SHOT = 0.1  # of the best call's score
_VOICED = 5  # votes that speak for all those for a tool, and are its evidence
_SHARPNESS = 1000  # an example's weight is this to the power of its similarity
_WORDING = 0.6  # added to the similarity of a task in the same words
_OTHER_STATE = 0.3  # what is left of a vote for each flag or choice in which the last results differ
_MOST_UNLIKE = 20  # such flags that count, so that no vote rounds to 0
_UNFILLED, _REPEATED = 0.4, 0.2  # what is left of the vote for a call with no known argument, or one made before
_REMEDY = 30  # times the vote, for what an example did after the same tool was refused
_RUNNER_UP = 0.2  # what is left for a candidate, when another of its tool has more of the run's values
_DONE = "(done)"  # in place of a tool, where an example made no more calls
_USER, _AGENT = "user", "agent"
_REPLY = ToolCall.reply(placeholder("text"))

Option = tuple[ToolCall, float]  # a call, and how well it fits


class Caller:
    def __init__(self, task: str, examples: Sequence[tuple[Run, float]], profile: Profile) -> None:
        self._profile = profile
        self._live = Ledger(task)
        callers = ((run, near) for run, near in examples if run.success and ledger_of(run).calls)
        weighted = ((run, ledger_of(run), _weight(task, run.task, near)) for run, near in callers)
        self._examples = sorted(weighted, key=lambda each: -each[2])[:_FOLLOWED]
        self._filler = Filler(self._live, [run for run, _, _ in self._examples])
        self._speaker = _USER  # who has spoken last since the last call, if anybody

    def observe(self, text: str) -> None:
        self._live.observe(text)
        self._speaker = _USER

    def push(self, step: NormalStep) -> None:
        self._speaker = "" if step.action.type != REPLY else _USER if step.result else _AGENT
        if self._examples:
            self._live.push(step)

    def votes(
        self, candidates: Sequence[ToolCall] | None, *, long_shots: bool
    ) -> Iterator[tuple[ToolCall, float, str]]:
        tools = self._next_tools()
        total = sum(weight for votes in tools.values() for weight, *_ in votes)
        shares = {tool: sum(vote[0] for vote in votes) / total for tool, votes in tools.items()}
        best = 0.0
        for tool in sorted(shares, key=lambda tool: -shares[tool])[:_MOST_TOOLS]:
            # Filling in a call is most of the work. And once the work is done, one more call can only undo it.
            if shares[tool] < _LONG_SHOT * (shares.get(_DONE, 0) if long_shots else max(best, shares.get(_DONE, 0))):
                return
            votes = sorted(tools[tool], key=lambda vote: -vote[0])[:_VOICED]
            places = [(ledger, number) for _, _, ledger, number in votes]
            scale = shares[tool] / sum(vote[0] for vote in votes)
            options = self._options(tool, places, candidates)
            for option, fit in options:
                fit *= _REPEATED if self._was_made(option) else 1
                best = max(best, fit * shares[tool])
                yield from ((option, fit * weight * scale, run_id) for weight, run_id, _, _ in votes)

    def _options(self, tool: str, places: list[Place], candidates: Sequence[ToolCall] | None) -> list[Option]:
        if tool != _DONE and (self._speaker or not _waits_for_the_user(places)):
            return self._calls(places, candidates)
        if candidates is None:
            return [(_REPLY, 1.0)] if places[0][1] in places[0][0].replies and not self._speaker else []
        replies = [(other, 1.0) for other in candidates if is_answer(other.name)]
        return replies if replies or tool == _DONE else self._calls(places, candidates)

    def _calls(self, places: list[Place], candidates: Sequence[ToolCall] | None) -> list[Option]:
        example, number = places[0]
        call, action = self._filler.filled(places), example.calls[number].action
        if candidates is not None:
            fits = [(other, _agreement(call, other)) for other in candidates if self._is(other, action.tool)]
            # The same change to another record is no second best.
            best = max((fit for _, fit in fits), default=0)
            return [(other, fit if fit == best else fit * _RUNNER_UP) for other, fit in fits]
        blanks = [value == placeholder(name) for name, value in call.arguments.items()]
        return [] if action.type == SHELL else [(call, _UNFILLED if blanks and all(blanks) else 1.0)]

    def _next_tools(self) -> dict[str, list[tuple[float, str, Ledger, int]]]:
        """Each example's calls, weighted by how well what came before them matches the live run."""
        recent, done = self._live.history()
        tools: dict[str, list[tuple[float, str, Ledger, int]]] = {}
        for run, ledger, weight in self._examples:
            for fit, number, tool in _places(ledger, recent, done):
                # In a conversation that goes on, the user has asked for more than the example's did.
                if tool == _DONE and self._speaker == _USER:
                    continue
                state = ledger.states[number]
                unlike = sum(state.get(key, value) != value for key, value in self._live.state.items())
                fit *= _REMEDY if self._live.refused and ledger.refusals[number] == self._live.refused else 1
                vote = fit * weight * _OTHER_STATE ** min(unlike, _MOST_UNLIKE)
                tools.setdefault(tool, []).append((vote, run.id, ledger, number))
        return tools

    def _is(self, call: ToolCall, tool: str) -> bool:
        return call.name == tool or normalize_action(ToolCall(name=call.name), self._profile).tool == tool

    def _was_made(self, call: ToolCall) -> bool:
        made = {step.action.label for step in self._live.calls if step.action.tool == call.name.casefold()}
        return bool(made) and normalize_action(call, self._profile).label in made


def _waits_for_the_user(places: list[Place]) -> bool:
    """Whether the call is a change, such as a charge, that no example made without a word to the user first."""
    example, number = places[0]
    is_usual = len(places) >= SHARED_BY and all(at in other.replies for other, at in places)
    return is_usual and odds_from_name(example.calls[number].action) > 0


def _weight(task: str, other: str, similarity: float) -> float:
    """An embedding rates the same customer or title as highly as the same request, so the wording counts too."""
    ours, theirs = words(task).frame, words(other).frame
    return math.pow(_SHARPNESS, similarity + _WORDING * len(ours & theirs) / (len(ours | theirs) or 1))


def _agreement(call: ToolCall, other: ToolCall) -> float:
    same = sum(other.arguments.get(name) == value for name, value in call.arguments.items())
    return (1 + same) / (1 + len(call.arguments))


@lru_cache(maxsize=4096)
def _places(example: Ledger, recent: tuple[str, ...], done: frozenset[str]) -> list[tuple[float, int, str]]:
    """The example's three calls whose past is most like this one, each after its fit and its number."""
    tools = [*(step.action.tool for step in example.calls), _DONE]
    fits = ((_fit(recent, done, *past), number, tools[number]) for number, past in example.pasts.items())
    return sorted(fits, reverse=True)[:3]


@lru_cache(maxsize=16384)
def _fit(recent: tuple[str, ...], done: frozenset[str], before: tuple[str, ...], met: frozenset[str]) -> float:
    matched = sum(takewhile(bool, map(eq, recent, before)))
    return math.exp(0.75 * matched + bool(matched) - 0.65 * len(done ^ met))
