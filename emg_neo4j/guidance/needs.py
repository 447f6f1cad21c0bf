"""Which actions a new task will need, going by its own words and by the similar tasks that ask for the same."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from emg_neo4j.lessons import Lesson, asks_for, only_looks, qualities
from emg_neo4j.similarity.index import SIMILAR
from emg_neo4j.slots import fill
from emg_neo4j.store.database import Row

_FALL_OFF = 0.06  # a task whose score is this much lower has 1/e of the say
_MISFIT = 0.15  # off the score of a task that asks for something else
_UNSOLVED = 0.25  # what failed runs did says little of what a task needs
_LIKELY = 0.35  # of the say, for a kind of action to count as needed


class Voice(NamedTuple):
    """A similar task."""

    task: Row
    say: float  # its share
    fits: bool  # whether it asks for the same actions as the new task


class Needs:
    def __init__(self, query: str, related: Sequence[tuple[Row, float]], by_topic: Mapping[str, list[Lesson]]) -> None:
        self._query = query
        used = {topic for task, _ in related for topic in task["topics"] or ()}
        # One memory may serve several domains, and a "return flight" is no call for `return_order`.
        known = (
            topic
            for topic, lessons in by_topic.items()
            if not related or any(len(each.tools) == 1 or not used.isdisjoint(each.tools) for each in lessons)
        )
        self.named = frozenset(topic for topic in {*used, *known} if asks_for(query, topic))
        self.ends = frozenset(topic for topic in self.named if not only_looks(topic))
        self.voices = self._voices([(task, score) for task, score in related if score >= SIMILAR])
        self.unwanted = self._unwanted()
        self.topics = self._topics()

    def _voices(self, similar: Sequence[tuple[Row, float]]) -> list[Voice]:
        fitting = [self._fits(task) for task, _ in similar]
        scores = (score - _MISFIT * (not fits) for (_, score), fits in zip(similar, fitting, strict=True))
        says = [math.exp(score / _FALL_OFF) for score in scores]
        total = sum(says)
        voices = (Voice(task, say / total, fits) for (task, _), say, fits in zip(similar, says, fitting, strict=True))
        return sorted(voices, key=lambda voice: -voice.say)

    def _fits(self, task: Row) -> bool:
        text, topics = task["text"], task["topics"] or ()
        if not all(topic in topics or asks_for(text, topic) for topic in self.ends):
            return False
        # A conversation may not have come to its point yet, so silence alone rules nothing out.
        if self.ends and not self.named.issuperset(_ends_of(task)):
            return False
        ours, theirs = qualities(self._query), qualities(text)
        if ours == theirs or (ours ^ theirs) <= self.named:
            return True
        # Where runs call a thing "red lamp", the word is part of its name and asks for nothing.
        steps = " ".join(step for workflow in task["workflows"] for step in workflow["steps"])
        return any(f" {word} " in fill(steps, text, text) for word in theirs - set(topics))

    def _unwanted(self) -> frozenset[str]:
        """The actions that other tasks had to ask for, that this one does not, and that none like it needed."""
        if not self.ends:
            return frozenset()
        requested = {topic for voice in self.voices for topic in _ends_of(voice.task)}
        needed = {topic for task, _, fits in self.voices if fits and task["exemplar"] for topic in task["topics"] or ()}
        return frozenset(requested - needed - self.named)

    def _topics(self) -> dict[str, float]:
        """The kinds of action that the task is likely to need, each with how likely."""
        says = [say * (1 if task["exemplar"] else _UNSOLVED) for task, say, _ in self.voices]
        total = sum(says)
        shares: dict[str, float] = defaultdict(float)
        for voice, say in zip(self.voices, says, strict=True):
            for topic in voice.task["topics"] or ():
                shares[topic] += say / total
        likely = {topic: share for topic, share in shares.items() if share >= _LIKELY and topic not in self.unwanted}
        return likely | dict.fromkeys(sorted(self.named), 1.0)


def _ends_of(task: Row) -> list[str]:
    """The actions that a task asked for by name, and that its runs took."""
    return [topic for topic in task["topics"] or () if not only_looks(topic) and asks_for(task["text"], topic)]
