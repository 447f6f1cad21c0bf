"""Choosing the items for one task from what its most similar tasks have taught."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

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
_LESSONS = 6
_CORRECTIONS = 2
_EVIDENCE = 10
_SPECULATIVE = 0.5
_SHARED_TOPIC = 0.4  # of the similar tasks, for a topic's lessons to apply on that ground alone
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
        best = max((score for _, score in self.related), default=0)
        close = [(task, score) for task, score in self.related if score >= max(SIMILAR, best - _CLOSE)]
        lessons = self._lessons(close)
        advised = self._strategies()[:strategies]
        corrections = self._corrections(close)
        ordered = [
            *self._workflow(close),
            *lessons[:3],
            *corrections[:1],
            *advised,
            *lessons[3:],
            *corrections[1:],
        ]
        return [*self._pinned(), *(item for item in ordered if not item.pinned or item.kind != "lesson")]

    def routes(self) -> list[Route]:
        """The ways from the related tasks to the strategies that may be served."""
        strategies = self.advice.strategies
        return [
            route
            for task, score in self.related
            for route in routes_of(task["id"], score, task["routes"], self.weights)
            if route.strategy in strategies and self._allows(route.strategy, strategies[route.strategy]["tools"])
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
            elif (node := self.advice.strategies.get(item)) and self._allows(item, node["tools"]):
                yield self.strategy(item, 1.0)

    def _workflow(self, close: Sequence[tuple[Row, float]]) -> Iterator[Item]:
        for task, score in close:
            for node in task["workflows"]:
                if self._allows(node["id"], node["tools"]):
                    text = workflow_text(Workflow.model_validate(node), task["text"], self.query)
                    runs = [other["exemplar"] for other, _ in close if node in other["workflows"]]
                    fallback = [other["exemplar"] for other, _ in self.related]
                    evidence = list(filter(None, runs)) or list(filter(None, fallback))
                    yield self._item("workflow", node["id"], text, score, evidence)
                    return

    def _lessons(self, close: Sequence[tuple[Row, float]]) -> list[Item]:
        lessons = self.advice.lessons
        relevance: dict[str, float] = {}
        total = sum(score for _, score in close)
        shares: dict[str, float] = {}
        for task, score in close:
            for topic in task["topics"] or ():
                shares[topic] = shares.get(topic, 0) + score / total
            for item in task["lessons"] or ():
                if item in lessons:
                    relevance[item] = relevance.get(item, 0.5) + 0.5 * score / total
        for topic, share in shares.items():
            for lesson in self.advice.by_topic.get(topic, ()) if share >= _SHARED_TOPIC else ():
                relevance[lesson.id] = max(relevance.get(lesson.id, 0), 0.5 * share)
        if self.vague:
            relevance = {item: 1.0 for item, lesson in lessons.items() if lesson.universal}
        elif self.related and not close:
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

    def _corrections(self, close: Sequence[tuple[Row, float]]) -> list[Item]:
        overruled = self.advice.overrides
        ranked = sorted(
            (
                (score * (_SPECULATIVE if node["speculative"] else 1), task, node)
                for task, score in close
                for node in task["corrections"]
                if self._allows(node["id"], node["tools"])
                # A correction that says what a person has disabled or reworded would say it behind their back.
                and not any(
                    overruled[item].status == "disabled" or overruled[item].text
                    for item in node["lessons"]
                    if item in overruled
                )
            ),
            key=lambda entry: -entry[0],
        )
        items: dict[object, Item] = {}
        for score, task, node in ranked:
            point = tuple(node["lessons"]) or node["advice"]
            if point not in items and len(items) < _CORRECTIONS:
                text = fill(node["advice"], task["text"], self.query)
                runs = (node["failed"], node["successful"])
                items[point] = self._item("correction", node["id"], text, score, runs, node["speculative"])
        return list(items.values())

    def _strategies(self) -> list[Item]:
        """The likeliest first, and only those that are likelier than no guidance at all."""
        chances = probabilities(self.routes())
        nothing = chances.pop(NO_GUIDANCE)
        nodes = self.advice.strategies
        ranked = sorted(chances, key=lambda item: (-round(chances[item], 9), -nodes[item]["confidence"], item))
        return [self.strategy(item, chances[item]) for item in ranked if chances[item] > nothing]

    def _allows(self, item: str, tools: Iterable[str]) -> bool:
        if not self.advice.allows(item) or (self.tools is not None and not self.tools.issuperset(tools)):
            return False
        if item in self.advice.strategies:
            # It must not say, behind a person's back, what they have disabled or reworded.
            node, overrides = self.advice.strategies[item], self.advice.overrides
            said = (overrides[other] for other in (*node["lessons"], *node["merged"]) if other in overrides)
            return bool(self.advice.wording(item)) or not any(each.status == "disabled" or each.text for each in said)
        return item in self.advice.overrides or credit_of(item, self.weights) > _DISCREDITED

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
