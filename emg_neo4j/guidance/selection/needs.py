"""Which actions a new task will need, going by its own words and by the similar tasks that ask for the same."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from emg_neo4j.graph.actions import SHELL
from emg_neo4j.lessons import COUNTED, Lesson, asks_for, only_looks, qualities
from emg_neo4j.similarity.index import SIMILAR
from emg_neo4j.slots import SHARED_BY, fill
from emg_neo4j.store.database import Row
from emg_neo4j.wording import words

_FALL_OFF = 0.06  # a task whose score is this much lower has 1/e of the say
_MISFIT = 0.15  # off the score of a task that asks for something else
_UNSOLVED = 0.25  # what failed runs did says little of what a task needs
_LIKELY = 0.35  # of the say, for a kind of action to count as needed
# A change that the task does not name is advised only if a task this close made it, or this share of the similar ones.
_CLOSE = 0.7
_COMMON = 0.5
_SAME_WORDS = 0.7  # of a long task's words, for another to be the same task about other things
_NEAREST = 3  # tasks that show which domain the new one is in


class Voice(NamedTuple):
    """A similar task."""

    task: Row
    say: float  # its share
    fits: bool  # whether it asks for the same actions as the new task


class Offer(NamedTuple):
    """A workflow or a correction that a similar task has."""

    task: Row
    node: Row
    say: float


def say_of(offers: Iterable[Offer]) -> float:
    return sum(offer.say for offer in offers)


class Needs:
    """`named` are the actions that the task asks for, and `ends` those of them that change something."""

    def __init__(self, query: str, related: Sequence[tuple[Row, float]], domain: Iterable[str]) -> None:
        self._query = query
        # What it takes to bring two things misleads a task that wants one.
        wants_one = words(query).is_short and not COUNTED.search(query)
        self._similar = [
            (task, score)
            for task, score in related
            if score >= SIMILAR and not (wants_one and words(task["text"]).is_short and COUNTED.search(task["text"]))
        ]
        self.named = frozenset(topic for topic in domain if asks_for(query, topic))
        self.ends = frozenset(topic for topic in self.named if not only_looks(topic))
        self.voices = self._voices()
        self.unwanted = self._unwanted()
        self.topics = self._topics()
        self.doubtful = self._doubtful()

    def is_sure_of(self, topic: str) -> bool:
        """Whether a change may be put forward as a step. A wrong one does harm, where a needless look-up does not."""
        if topic in self.named or only_looks(topic):
            return True
        solved = [task for task, _ in self._similar if task["exemplar"]]
        users = [task for task in solved if topic in _topics_of(task)]
        # Failed tasks may be the closest, and have failed just by leaving it out.
        doers = [task for task in solved if self.ends.issubset(_topics_of(task))]
        if len(doers) > 1 and all(topic in _topics_of(task) for task in doers):
            return True
        is_common = len(users) >= max(2, _COMMON * len(solved))
        return topic in self.topics and (is_common or any(map(self.is_close, users)))

    def goes_like(self, task: Row) -> bool:
        """Whether another task's steps carry over: it says much the same, or several similar ones went its way."""
        ours, theirs = words(self._query), words(task["text"])
        if ours.is_short or len(ours.content & theirs.content) >= _SAME_WORDS * len(ours.content):
            return True
        alike = {other["text"] for other, _ in self._similar if _course(other) == _course(task)}
        return len(alike) >= min(SHARED_BY, len(self._similar))

    def is_close(self, task: Row) -> bool:
        return any(other is task and score >= _CLOSE for other, score in self._similar)

    def _voices(self) -> list[Voice]:
        heard = [(task, score, self._fits(task)) for task, score in self._similar]
        says = [math.exp((score - _MISFIT * (not fits)) / _FALL_OFF) for _, score, fits in heard]
        total = sum(says)
        voices = (Voice(task, say / total, fits) for (task, _, fits), say in zip(heard, says, strict=True))
        return sorted(voices, key=lambda voice: -voice.say)

    def _fits(self, task: Row) -> bool:
        text, topics = task["text"], _topics_of(task)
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
        return not words(fill(steps, text, text)).content.isdisjoint(theirs - set(topics))

    def _unwanted(self) -> frozenset[str]:
        """The actions that other tasks had to ask for, that this one does not, and that none like it needed."""
        if not self.ends:
            return frozenset()
        requested = {topic for voice in self.voices for topic in _ends_of(voice.task)}
        needed = {topic for task, _, fits in self.voices if fits and task["exemplar"] for topic in _topics_of(task)}
        return frozenset(requested - needed - self.named)

    def _doubtful(self) -> frozenset[str]:
        """The other changes, if similar tasks did what this one names only on the way to ends of their own."""
        if not self.ends or any(self.ends.intersection(_ends_of(task)) for task, _ in self._similar):
            return frozenset()
        done = {topic for task, _ in self._similar for topic in _topics_of(task) if not only_looks(topic)}
        return frozenset(done - self.named) if self.ends <= done else frozenset()

    def _topics(self) -> dict[str, float]:
        """The kinds of action that the task is likely to need, each with how likely."""
        says = [say * (1 if task["exemplar"] else _UNSOLVED) for task, say, _ in self.voices]
        total = sum(says)
        shares: dict[str, float] = defaultdict(float)
        for voice, say in zip(self.voices, says, strict=True):
            for topic in _topics_of(voice.task):
                shares[topic] += say / total
        likely = {topic: share for topic, share in shares.items() if share >= _LIKELY and topic not in self.unwanted}
        return likely | dict.fromkeys(sorted(self.named), 1.0)


def domain_of(nearby: Sequence[Row], by_topic: Mapping[str, list[Lesson]]) -> set[str]:
    """The actions that a task can mean. In a memory of several domains, a "return flight" is no `return_order`."""
    near = {topic for task in nearby[:_NEAREST] for topic in _topics_of(task)}
    near.update(SHELL for task in nearby[:_NEAREST] if task.get("shells"))

    def belongs(topic: str) -> bool:
        company = by_topic[topic][0].company if topic in by_topic else ()
        return not (near and company) or 2 * len(near.intersection(company)) > len(company)

    return near | set(filter(belongs, {*by_topic, *(topic for task in nearby for topic in _topics_of(task))}))


def _topics_of(task: Row) -> Sequence[str]:
    return task["topics"] or ()


def _course(task: Row) -> list[list[str]]:
    return [workflow["tools"] for workflow in task["workflows"]]


def _ends_of(task: Row) -> list[str]:
    """The actions that a task asked for by name, and that its runs took."""
    return [topic for topic in _topics_of(task) if not only_looks(topic) and asks_for(task["text"], topic)]
