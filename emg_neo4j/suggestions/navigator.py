"""Suggesting the next action of a live run, from the runs of similar tasks."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from emg_neo4j.graph.calls import written_call
from emg_neo4j.graph.profile import DEFAULT_PROFILE, Profile
from emg_neo4j.graph.runs import NormalStep, Run
from emg_neo4j.suggestions.calls import Caller
from emg_neo4j.suggestions.pilot import Pilot
from emg_neo4j.trajectory import ActionLike, Frozen, ToolCall, action_of

# How many runs of the most similar tasks a navigator can use.
EXAMPLES = 60

_MOST_EVIDENCE = 5


class Suggestion(Frozen):
    """A next action. The score, from 0 to 1, is the examples' weighted vote for it."""

    action: str | ToolCall = Field(title="Action")
    score: float = Field(title="Score")
    evidence: tuple[str, ...] = Field(title="Evidence")  # run ids, the strongest first


class Navigator:
    """Follows a live run through the examples. Only `push` and `observe` change what it suggests."""

    def __init__(
        self,
        task: str,
        observation: str | None,
        examples: Sequence[tuple[Run, float]],
        profile: Profile = DEFAULT_PROFILE,
    ) -> None:
        """`examples` are successful and failed runs, each with its task's similarity to this one."""
        nearest = sorted(examples, key=lambda example: (-example[1], example[0].id))[:EXAMPLES]
        self._pilot = Pilot(task, nearest)
        self._caller = Caller(task, nearest, profile)
        if observation:
            self.observe(observation)

    def observe(self, text: str) -> None:
        """Take in something seen that is not the result of a step."""
        self._pilot.observe(text)
        self._caller.observe(text)

    def push(self, step: NormalStep) -> None:
        self._pilot.push(step)
        self._caller.push(step)

    def suggest(
        self, candidates: Sequence[ActionLike] | None = None, limit: int = 5, *, long_shots: bool = False
    ) -> list[Suggestion]:
        """The best next actions. Candidates that no example speaks for are left out.

        With no candidates, so are the calls that few examples speak for, unless `long_shots` are wanted.
        """
        ballots: dict[str, tuple[str | ToolCall, list[tuple[float, str]]]] = {}
        last: str | ToolCall | None = None
        ballot: list[tuple[float, str]] = []
        for action, weight, run_id in self._votes(candidates, long_shots):
            # A call gets all its votes in a row, and spelling it out is slow.
            if action is not last:
                last, ballot = action, ballots.setdefault(str(action), (action, []))[1]
            ballot.append((-weight, run_id))
        scores = {text: round(-sum(weight for weight, _ in votes), 9) for text, (_, votes) in ballots.items()}
        suggestions = []
        for text in sorted(scores, key=lambda text: (-scores[text], text))[: max(limit, 0)]:
            action, votes = ballots[text]
            evidence = tuple(dict.fromkeys(run_id for _, run_id in sorted(votes)))[:_MOST_EVIDENCE]
            suggestions.append(Suggestion.model_construct(action=action, score=scores[text], evidence=evidence))
        return suggestions

    def _votes(
        self, candidates: Sequence[ActionLike] | None, long_shots: bool
    ) -> Iterator[tuple[str | ToolCall, float, str]]:
        if candidates is None:
            yield from self._pilot.votes(None)
            yield from self._caller.votes(None, long_shots=long_shots)
            return
        texts = [each for each in candidates if isinstance(each, str)]
        written = {text: call for text in texts if text.endswith(")") and (call := written_call(text))}
        if len(written) < len(texts):
            yield from self._pilot.votes([text for text in texts if text not in written] if written else texts)
        if written or len(texts) < len(candidates):
            given = {id(call): text for text, call in written.items()}
            calls = [action for action in map(action_of, candidates) if isinstance(action, ToolCall)]
            for chosen, weight, run_id in self._caller.votes([*calls, *written.values()], long_shots=True):
                yield given.get(id(chosen), chosen), weight, run_id
