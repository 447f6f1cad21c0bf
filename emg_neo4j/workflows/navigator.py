"""Suggesting the next action of a live run from the runs of similar tasks."""

from collections.abc import Sequence

from pydantic import Field

from emg_neo4j.graph.profile import DEFAULT_PROFILE, Profile
from emg_neo4j.graph.runs import NormalStep, Run
from emg_neo4j.trajectory import Frozen, ToolCall
from emg_neo4j.wording import words

EXAMPLES = 30


class Suggestion(Frozen):
    action: str | ToolCall = Field(title="Action")
    score: float = Field(title="Score")
    evidence: tuple[str, ...] = Field(title="Evidence")


class Navigator:
    def __init__(
        self,
        task: str,
        observation: str | None,
        examples: Sequence[tuple[Run, float]],
        profile: Profile = DEFAULT_PROFILE,
    ) -> None:
        self._seen = set(words(task).folded)
        self._examples = sorted(
            (pair for pair in examples if pair[0].success), key=lambda p: (-p[1], p[0].id)
        )
        self._taken = 0
        self.observe(observation or "")

    def observe(self, text: str) -> None:
        self._seen.update(words(text).folded)

    def push(self, step: NormalStep) -> None:
        self._taken += 1
        self.observe(step.result)

    def suggest(self, candidates: Sequence[str | ToolCall] | None = None, limit: int = 5) -> list[Suggestion]:
        found = []
        for run, similarity in self._examples:
            for step in run.steps[self._taken : self._taken + 1]:
                known = self._seen.issuperset(words(str(step.written)).folded[2:])
                if known if candidates is None else step.written in candidates:
                    found.append(Suggestion(action=step.written, score=similarity, evidence=(run.id,)))
        return found[:limit]
