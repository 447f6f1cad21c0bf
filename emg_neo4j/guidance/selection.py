"""Choosing the items for one task from what its most similar tasks have taught."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from emg_neo4j.guidance.credit import credit_of
from emg_neo4j.guidance.shelf import Advice
from emg_neo4j.guidance.values import Item, ItemKind
from emg_neo4j.lessons import Lesson, lesson_text
from emg_neo4j.similarity.index import SIMILAR
from emg_neo4j.slots import fill
from emg_neo4j.store.database import Row
from emg_neo4j.strategies.weights import NO_GUIDANCE, Route, probabilities, routes_of
from emg_neo4j.text import printable
from emg_neo4j.workflows import Workflow, workflow_text

_CLOSE = 0.12  # how far a task's score may lie below the best one's
_FALL_OFF = 0.06  # a task whose score is this much lower has 1/e of the say
_WORKFLOWS = 2
_RIVAL = 0.6  # of the first workflow's say, for a second to be shown
_LEAST_SAY = 0.1  # behind a second correction, or a speculative one
_LESSONS = 6
_CORRECTIONS = 2
_EVIDENCE = 10
_SPECULATIVE = 0.5
_SHARED_TOPIC = 0.35  # of the say, for a kind of action to count as needed
_DISCREDITED = -0.25


@dataclass(frozen=True)
class Selection:
    query: str
    related: Sequence[tuple[Row, float]]  # tasks with their scores, best first
    vague: bool
    advice: Advice
    weights: Mapping[str, float]
    tools: frozenset[str] | None

    def items(self, strategies: int) -> list[Item]:
        """In the order in which they earn their place in a tight budget."""
        workflows, lessons, corrections = self._workflows(), self._lessons(), self._corrections()
        advised = self._strategies()[:strategies]
        first = [*workflows[:1], *lessons[:3], *corrections[:1], *advised]
        ordered = [*first, *workflows[1:], *lessons[3:], *corrections[1:]]
        return [*self._pinned(), *(item for item in ordered if not item.pinned or item.kind != "lesson")]

    def routes(self) -> list[Route]:
        """The ways from the related tasks to the strategies that may be served."""
        allows = cache(self._allows_strategy)
        return [
            route
            for task, score in self.related
            for route in routes_of(task["id"], score, task["routes"], self.weights)
            if allows(route.strategy)
        ]

    def strategy(self, strategy: str, probability: float) -> Item:
        node = self.advice.strategies[strategy]
        item = self._item("strategy", strategy, node["text"], probability, node["supporting"], node["speculative"])
        return item.model_copy(update={"probability": probability, "score": probability})

    def _pinned(self) -> Iterator[Item]:
        for item in self.advice.overrides:
            if not self.advice.is_pinned(item):
                continue
            if (lesson := self.advice.lessons.get(item)) and self._allows(item, lesson.tools):
                yield self._lesson(lesson, 1.0)
            elif self._allows_strategy(item):
                yield self.strategy(item, 1.0)

    @cached_property
    def _close(self) -> list[tuple[Row, float]]:
        """The tasks that are similar enough to speak, each with its share of the say. The closest have most."""
        best = self.related[0][1] if self.related else 0
        close = [(task, score) for task, score in self.related if score >= max(SIMILAR, best - _CLOSE)]
        says = [math.exp(min(score - best, 0) / _FALL_OFF) for _, score in close]
        return [(task, say / sum(says)) for (task, _), say in zip(close, says, strict=True)]

    @cached_property
    def _topics(self) -> dict[str, float]:
        """The kinds of action that this task is likely to need, with the say of the tasks that needed each."""
        shares: dict[str, float] = defaultdict(float)
        for task, say in self._close:
            for topic in task["topics"] or ():
                shares[topic] += say
        return {topic: share for topic, share in shares.items() if share >= _SHARED_TOPIC}

    def _workflows(self) -> list[Item]:
        """The way that most similar tasks were solved, and another if nearly as many ended differently."""
        ways: dict[tuple[str, ...], list[tuple[Row, Row, float]]] = defaultdict(list)
        for task, say in self._close:
            for node in task["workflows"]:
                if self._allows(node["id"], node["tools"]):
                    ways[tuple(node["tools"][-1:])].append((task, node, say))
        items: list[Item] = []
        for way in sorted(ways.values(), key=lambda way: -sum(say for _, _, say in way)):
            score = sum(say for _, _, say in way)
            if len(items) == _WORKFLOWS or (items and score < _RIVAL * items[0].score):
                break
            for task, node, _ in way:
                if text := workflow_text(Workflow.model_validate(node), task["text"], self.query):
                    solved = [other["exemplar"] for other, _, _ in way if other["exemplar"]]
                    runs = solved or [other["exemplar"] for other, _ in self.related if other["exemplar"]]
                    items.append(self._item("workflow", node["id"], text, score, runs))
                    break
        return items

    def _lessons(self) -> list[Item]:
        lessons = self.advice.lessons
        # Half for being about something that the task will need, and half for coming from a similar task.
        relevance: dict[str, float] = defaultdict(float)
        for topic, share in self._topics.items():
            for lesson in self.advice.by_topic.get(topic, ()):
                relevance[lesson.id] += share / 2
        for task, say in self._close:
            for item in task["lessons"] or ():
                if item in lessons:
                    relevance[item] += say / 2
        relevance = {item: score for item, score in relevance.items() if score >= _SHARED_TOPIC / 2}
        if self.vague:
            relevance = {item: 1.0 for item, lesson in lessons.items() if lesson.universal}
        elif self.related and not self._close:
            topics = {topic for task, _ in self.related for topic in task["topics"] or ()}
            relevance = {item: 0.5 for item, lesson in lessons.items() if lesson.universal and lesson.topic in topics}
        ranked = sorted(
            (-score * lessons[item].confidence * (_SPECULATIVE if lessons[item].speculative else 1), item)
            for item, score in relevance.items()
            if self._allows(item, lessons[item].tools)
        )
        ranked.sort(key=lambda entry: entry[0] * (1 + credit_of(entry[1], self.weights)))
        return [self._lesson(lessons[item], -score) for score, item in ranked[:_LESSONS]]

    def _lesson(self, lesson: Lesson, score: float) -> Item:
        text = lesson_text(lesson, self.query)
        return self._item("lesson", lesson.id, text, score, lesson.supporting, lesson.speculative)

    def _corrections(self) -> list[Item]:
        """The mistakes that similar tasks' runs made most, each told once."""
        points: dict[object, list[tuple[Row, Row, float]]] = defaultdict(list)
        for task, say in self._close:
            for node in task["corrections"]:
                # A borrowed success may differ only because its task did, so its tools must suit this task.
                suits = not node["speculative"] or self._topics.keys() >= set(node["tools"])
                if suits and self._allows(node["id"], node["tools"], node["lessons"]):
                    trust = _SPECULATIVE if node["speculative"] else 1
                    points[tuple(node["lessons"]) or node["advice"]].append((task, node, say * trust))
        items: list[Item] = []
        for point in sorted(points.values(), key=lambda point: -sum(say for _, _, say in point))[:_CORRECTIONS]:
            score = min(1, sum(say for _, _, say in point))
            task, node, _ = max(point, key=lambda entry: entry[2])
            if score >= _LEAST_SAY or not (items or node["speculative"]):
                text = fill(node["advice"], task["text"], self.query)
                runs = [run for _, each, _ in point for run in (each["failed"], each["successful"])]
                items.append(self._item("correction", node["id"], text, score, runs, node["speculative"]))
        return items

    def _strategies(self) -> list[Item]:
        """The likeliest first, and only those that are likelier than no guidance at all."""
        chances = probabilities(self.routes())
        nothing = chances.pop(NO_GUIDANCE)
        nodes = self.advice.strategies
        ranked = sorted(chances, key=lambda item: (-round(chances[item], 9), -nodes[item]["confidence"], item))
        return [self.strategy(item, chances[item]) for item in ranked if chances[item] > nothing]

    def _allows_strategy(self, strategy: str) -> bool:
        node = self.advice.strategies.get(strategy)
        return node is not None and self._allows(strategy, node["tools"], (*node["lessons"], *node["merged"]))

    def _allows(self, item: str, tools: Iterable[str], restated: Iterable[str] = ()) -> bool:
        advice = self.advice
        if not (advice.allows(item) and all(map(self._has, tools))):
            return False
        # It must not say, behind a person's back, what they have disabled or reworded.
        if not advice.wording(item) and any(map(advice.is_overruled, restated)):
            return False
        return item in advice.overrides or item in advice.strategies or credit_of(item, self.weights) > _DISCREDITED

    def _has(self, tool: str) -> bool:
        """Whether the agent has a tool. With a shell, it has any program that advice may name."""
        if self.tools is None or tool in self.tools:
            return True
        has_shell = any(shell in self.tools for task, _ in self.related for shell in task["shells"] or ())
        return has_shell and all(tool not in (task["tools"] or ()) for task, _ in self.related)

    def _item(
        self,
        kind: ItemKind,
        item: str,
        text: str,
        score: float,
        runs: Sequence[str],
        speculative: bool = False,
    ) -> Item:
        own = None if kind == "lesson" else self.advice.wording(item)
        return Item(
            id=item,
            kind=kind,
            text=printable(own or text),
            score=round(score * (1 + credit_of(item, self.weights)), 4),
            evidence=tuple(runs[:_EVIDENCE]),
            speculative=speculative,
            pinned=self.advice.is_pinned(item),
        )
