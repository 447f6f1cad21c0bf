"""Choosing the items for one task from what its most similar tasks have taught."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from emg_neo4j.guidance.credit import credit_of
from emg_neo4j.guidance.needs import Needs
from emg_neo4j.guidance.shelf import Advice
from emg_neo4j.guidance.tailoring import tailored
from emg_neo4j.guidance.values import Item, ItemKind
from emg_neo4j.lessons import Lesson, lesson_text, only_looks, qualities
from emg_neo4j.slots import fill
from emg_neo4j.store.database import Row
from emg_neo4j.strategies.weights import NO_GUIDANCE, Route, probabilities, routes_of
from emg_neo4j.text import printable
from emg_neo4j.workflows.outline import is_call

_LEAST_SAY = 0.1  # behind a second correction, or a speculative one
_LESSONS = 4
_LEAST_LESSON = 0.15  # of the best lesson's score
_TRAP = 0.35  # of the say, behind a lesson on an action that the task does not need
_CORRECTIONS = 2
_EVIDENCE = 10
_SPECULATIVE = 0.5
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
        workflows, shown = self._workflow()
        lessons = self._lessons(shown)
        corrections = self._corrections({lesson.id for lesson in lessons})
        advised = self._strategies()[:strategies]
        ordered = [*workflows, *lessons[:3], *corrections[:1], *advised, *lessons[3:], *corrections[1:]]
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
    def _needs(self) -> Needs:
        return Needs(self.query, self.related, self.advice.by_topic)

    def _workflow(self) -> tuple[list[Item], frozenset[str]]:
        """The way that most similar tasks were solved, if there is one, and its tools."""
        needs = self._needs
        ways: dict[frozenset[str], list[tuple[Row, Row, float]]] = defaultdict(list)
        for task, say, fits in needs.voices:
            for node in task["workflows"]:
                # A borrowed workflow may lack the step that a word such as "cold" asks for.
                proven = task["exemplar"] or qualities(self.query) <= set(node["tools"])
                # Calls that serve another end at least start alike.
                if ((fits and proven) or any(map(is_call, node["steps"]))) and self._allows(node["id"], node["tools"]):
                    ways[frozenset(tool for tool in node["tools"] if not only_looks(tool))].append((task, node, say))
        # First those that do most of what is asked for by name, and least of what is not.
        for ends in sorted(
            ways, key=lambda ends: (-len(ends & needs.ends), len(ends & needs.unwanted), -_say(ways[ends]))
        ):
            for task, node, _ in ways[ends]:
                if text := tailored(node, task["text"], self.query, self.advice.by_topic):
                    solved = [other["exemplar"] for other, _, _ in ways[ends] if other["exemplar"]]
                    runs = solved or [other["exemplar"] for other, _ in self.related if other["exemplar"]]
                    tools = frozenset(tool for tool in (*node["tools"], *needs.topics) if tool in text)
                    return [self._item("workflow", node["id"], text, _say(ways[ends]), runs)], tools
        return [], frozenset()

    def _lessons(self, shown: frozenset[str]) -> list[Item]:
        """The surest lessons on what the task needs, less those that the workflow, with these tools, has told."""
        lessons = self.advice.lessons
        scores = {
            item: relevance * lesson.confidence * (_SPECULATIVE if lesson.speculative else 1)
            for item, relevance in self._relevance().items()
            if self._allows(item, (lesson := lessons[item]).tools)
            and not (lesson.kind in ("habit", "omission") and shown.issuperset(lesson.tools))
        }
        ranked = sorted(scores, key=lambda item: (-scores[item] * (1 + credit_of(item, self.weights)), item))
        served = (item for item in ranked[:_LESSONS] if scores[item] >= _LEAST_LESSON * scores[ranked[0]])
        return [self._lesson(lessons[item], scores[item]) for item in served]

    def _relevance(self) -> dict[str, float]:
        """Half for being about something that the task needs, and half for being asked for or from a similar task."""
        needs, lessons = self._needs, self.advice.lessons
        if not (needs.voices or (self.vague and needs.ends)):
            topics = {topic for task, _ in self.related for topic in task["topics"] or ()}
            return {
                item: 0.5 for item, each in lessons.items() if each.universal and (self.vague or each.topic in topics)
            }
        heard: dict[str, float] = defaultdict(float)
        for task, say, _ in needs.voices:
            for item in task["lessons"] or ():
                heard[item] += say
        relevance = {item: say / 2 for item, say in heard.items() if item in lessons and self._is_a_trap(item, say)}
        for topic, share in needs.topics.items():
            for lesson in self.advice.by_topic.get(topic, ()):
                relevance[lesson.id] = (share + max(heard[lesson.id], topic in needs.named)) / 2
        return relevance

    def _is_a_trap(self, item: str, say: float) -> bool:
        """Whether a lesson is against an action that similar tasks' runs often took, and did not need."""
        lesson = self.advice.lessons[item]
        return say >= _TRAP and lesson.kind in ("refusal", "risk") and lesson.topic not in self._needs.unwanted

    def _lesson(self, lesson: Lesson, score: float) -> Item:
        text = lesson_text(lesson, self.query)
        return self._item("lesson", lesson.id, text, score, lesson.supporting, lesson.speculative)

    def _corrections(self, told: set[str]) -> list[Item]:
        """The mistakes that similar tasks' runs made most: one for each action, and a second only if it is news."""
        needs = self._needs
        points: dict[object, list[tuple[Row, Row, float]]] = defaultdict(list)
        for task, say, fits in needs.voices:
            for node in task["corrections"]:
                # Another task's mistake, or a borrowed success, may differ only because the task did.
                suits = needs.topics.keys() >= set(node["tools"])
                fitting = (fits and suits) if self._is_a_guess(node) else (fits or suits)
                if fitting and self._allows(node["id"], node["tools"], node["lessons"]):
                    trust = _SPECULATIVE if node["speculative"] else 1
                    points[tuple(node["tools"][:1]) or node["advice"]].append((task, node, say * trust))
        items: list[Item] = []
        for point in sorted(points.values(), key=lambda point: -_say(point)):
            task, node, _ = max(point, key=lambda entry: (not self._is_a_guess(entry[1]), entry[2]))
            doubts = (_say(point) < _LEAST_SAY, self._is_a_guess(node))
            if all(doubts) or (items and (any(doubts) or not told.isdisjoint(node["lessons"]))):
                continue
            runs = [
                run
                for _, each, _ in point
                if each["advice"] == node["advice"]
                for run in (each["failed"], each["successful"])
            ]
            text = fill(node["advice"], task["text"], self.query)
            items.append(self._item("correction", node["id"], text, min(1, _say(point)), runs, node["speculative"]))
        return items[:_CORRECTIONS]

    def _is_a_guess(self, correction: Row) -> bool:
        """A refusal is a mistake whatever the task, so it does not rest on a borrowed success."""
        lessons = (self.advice.lessons.get(item) for item in correction["lessons"])
        return bool(correction["speculative"]) and not any(each and each.kind == "refusal" for each in lessons)

    def _strategies(self) -> list[Item]:
        """The likeliest first, and only those that are likelier than no guidance, and suit what the task asks for."""
        chances = probabilities(self.routes())
        nothing = chances.pop(NO_GUIDANCE)
        nodes = self.advice.strategies
        ranked = sorted(chances, key=lambda item: (-round(chances[item], 9), -nodes[item]["confidence"], item))
        fitting = (item for item in ranked if self._needs.unwanted.isdisjoint(nodes[item]["tools"]))
        return [self.strategy(item, chances[item]) for item in fitting if chances[item] > nothing]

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


def _say(entries: Iterable[tuple[Row, Row, float]]) -> float:
    return sum(say for _, _, say in entries)
