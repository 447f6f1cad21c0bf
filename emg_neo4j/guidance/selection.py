"""Choosing the items for one task from what its most similar tasks have taught."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate

from emg_neo4j.guidance.credit import credit_of
from emg_neo4j.guidance.needs import Needs
from emg_neo4j.guidance.permits import Permits
from emg_neo4j.guidance.shelf import Advice
from emg_neo4j.guidance.tailoring import tailored
from emg_neo4j.guidance.values import Item, ItemKind
from emg_neo4j.lessons import Lesson, lesson_text, only_looks, qualities
from emg_neo4j.slots import fill
from emg_neo4j.store.database import Row
from emg_neo4j.strategies.weights import NO_GUIDANCE, Route, probabilities, raised, routes_of
from emg_neo4j.text import printable
from emg_neo4j.workflows.outline import is_call

_LEAST_SAY = 0.1  # behind a second correction, or a speculative one
_LESSONS = 4
_LEAST_LESSON = 0.15  # of the best lesson's score
_TRAP = 0.35  # of the say, behind a lesson on an action that the task does not need
_CORRECTIONS = 2
_EVIDENCE = 10
_SPECULATIVE = 0.5
_ROUTINE = 0.3  # how much a lesson on a look-up counts: its refusal costs little


@dataclass(frozen=True)
class Selection:
    query: str
    related: Sequence[tuple[Row, float]]  # tasks with their scores, best first
    vague: bool
    advice: Advice
    weights: Mapping[str, float]
    tools: frozenset[str] | None
    farther: Sequence[tuple[Row, float]] = ()  # more of the related tasks, if the nearest had no workflow to give
    in_harness: bool = False  # whether the task has the template that is wrapped round the stored ones

    def items(self, strategies: int) -> list[Item]:
        """In the order in which they earn their place in a tight budget."""
        workflows, shown = self.workflow
        lessons = self._lessons(shown)
        corrections = self._corrections({lesson.id for lesson in lessons})
        advised = self._strategies({*shown, *(self.advice.lessons[lesson.id].topic for lesson in lessons)})[:strategies]
        ordered = [*workflows, *lessons[:3], *corrections[:1], *advised, *lessons[3:], *corrections[1:]]
        return [*self._pinned(), *(item for item in ordered if not item.pinned or item.kind != "lesson")]

    def routes(self) -> list[Route]:
        """The ways from the related tasks to the strategies that may be served."""
        return self._routes(self.weights)

    def _routes(self, weights: Mapping[str, float]) -> list[Route]:
        allows = cache(self._permits.strategy)
        return [
            route
            for task, score in self.related
            for route in routes_of(task["id"], score, task["routes"], weights)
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
            if (lesson := self.advice.lessons.get(item)) and self._permits.item(item, lesson.tools):
                yield self._lesson(lesson, 1.0)
            elif self._permits.strategy(item):
                yield self.strategy(item, 1.0)

    @cached_property
    def _needs(self) -> Needs:
        return Needs(self.query, self.farther or self.related, self.advice.by_topic)

    @cached_property
    def _permits(self) -> Permits:
        return Permits(self.advice, self.weights, self.tools, [task for task, _ in self.related])

    @cached_property
    def workflow(self) -> tuple[list[Item], frozenset[str]]:
        """The way that most similar tasks were solved, if there is one, and its tools."""
        needs = self._needs
        ways: dict[frozenset[str], list[tuple[Row, Row, float]]] = defaultdict(list)
        for task, say, fits in needs.voices:
            for node in task["workflows"]:
                # A borrowed workflow may lack the step that a word such as "cold" asks for.
                proven = task["exemplar"] or qualities(self.query) <= set(node["tools"])
                # Calls that serve another end at least start alike.
                if (
                    (fits and proven and needs.goes_like(task)) or any(map(is_call, node["steps"]))
                ) and self._permits.item(node["id"], node["tools"]):
                    ways[frozenset(tool for tool in node["tools"] if not only_looks(tool))].append((task, node, say))
        # First those that do most of what is asked for by name, and least of what is not.
        for ends in sorted(
            ways, key=lambda ends: (-len(ends & needs.ends), len(ends & needs.unwanted), -_say(ways[ends]))
        ):
            for task, node, _ in ways[ends]:
                if text := tailored(node, task["text"], self.query, self.advice.by_topic, needs.is_sure_of):
                    solved = [other["exemplar"] for other, _, _ in ways[ends] if other["exemplar"]]
                    runs = solved or [other["exemplar"] for other, _ in self.related if other["exemplar"]]
                    tools = frozenset(tool for tool in (*node["tools"], *needs.topics) if tool in text)
                    return [self._item("workflow", node["id"], text, _say(ways[ends]), runs)], tools
        return [], frozenset()

    def _lessons(self, shown: frozenset[str]) -> list[Item]:
        """The surest lessons on what the task needs, less those that the workflow, with these tools, has told."""
        lessons = self.advice.lessons
        scores = {
            item: relevance * lesson.confidence * (_ROUTINE if lesson.company and only_looks(lesson.topic) else 1)
            for item, relevance in self._relevance().items()
            if self._permits.item(item, (lesson := lessons[item]).tools)
            and not (lesson.kind in ("habit", "omission") and shown.issuperset(lesson.tools))
        }
        ranked = sorted(scores, key=lambda item: (-scores[item] * (1 + credit_of(item, self.weights)), item))
        # Refusals with different messages can have one cause.
        causes = {(lessons[item].topic, lessons[item].conditions[:1] or item): item for item in reversed(ranked)}
        ranked = [item for item in ranked if item in causes.values()]
        # A lesson on the machine is a few words, so it takes half a place.
        places = accumulate(0.5 if lessons[item].of_machine else 1 for item in ranked)
        fitting = (item for item, place in zip(ranked, places, strict=True) if place <= _LESSONS)
        served = (item for item in fitting if scores[item] >= _LEAST_LESSON * scores[ranked[0]])
        return [self._lesson(lessons[item], scores[item]) for item in served]

    def _relevance(self) -> dict[str, float]:
        """Half for being about something that the task needs, and half for being asked for or from a similar task."""
        needs, lessons = self._needs, self.advice.lessons
        has_shell = self.in_harness or any(task["shells"] for task, _ in self.related)
        relevance = {item: 0.5 for item, each in lessons.items() if has_shell and each.of_machine and each.universal}
        if not (needs.voices or (self.vague and needs.ends)):
            topics = {topic for task, _ in self.related for topic in task["topics"] or ()}
            anywhere = self.vague or self.in_harness
            return relevance | {
                item: 0.5 for item, each in lessons.items() if each.universal and (anywhere or each.topic in topics)
            }
        heard: dict[str, float] = defaultdict(float)
        for task, say, _ in needs.voices:
            for item in task["lessons"] or ():
                heard[item] += say
        relevance |= {item: say / 2 for item, say in heard.items() if item in lessons and self._is_a_trap(item, say)}
        for topic, share in needs.topics.items():
            for lesson in self.advice.by_topic.get(topic, ()):
                # To ask whether a change is needed puts it forward.
                if lesson.kind != "omission" or needs.is_sure_of(topic):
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
                changes = [tool for tool in node["tools"] if not only_looks(tool)]
                suits = needs.topics.keys() >= set(node["tools"])
                in_play = not changes or any(map(needs.is_sure_of, changes)) or (fits and needs.is_close(task))
                fitting = in_play and ((fits and suits) if self._is_a_guess(node) else (fits or suits))
                if fitting and self._permits.item(node["id"], node["tools"], node["lessons"]):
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

    def _strategies(self, told: set[str]) -> list[Item]:
        """Those that are likelier than no guidance and suit the task, the likeliest first.

        One about an action that other items have `told` of adds little, unless rewards speak for it.
        """
        routes, nodes = self.routes(), self.advice.strategies
        chances = probabilities(routes)
        nothing = chances.pop(NO_GUIDANCE)
        rewarded = raised(routes, self._routes({})) if self.weights else ()
        ranked = sorted(chances, key=lambda item: (-round(chances[item], 9), -nodes[item]["confidence"], item))
        fitting = [
            item for item in ranked if chances[item] > nothing and (item in rewarded or self._suits(nodes[item]))
        ]
        news = [item for item in fitting if item in rewarded or nodes[item]["topic"] not in told]
        # With none served, feedback could never find one that helps.
        return [self.strategy(item, chances[item]) for item in news or fitting[:1]]

    def _suits(self, strategy: Row) -> bool:
        needs, topic = self._needs, strategy["topic"]
        is_needless = topic and strategy["if_needed"] and needs.ends and topic not in needs.topics
        return not is_needless and needs.unwanted.isdisjoint(strategy["tools"])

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
