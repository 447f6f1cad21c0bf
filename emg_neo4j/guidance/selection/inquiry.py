"""One task that asks for guidance, with all that the choice of each kind of item goes by."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from emg_neo4j.guidance.credit import credit_of
from emg_neo4j.guidance.selection.needs import Needs, domain_of
from emg_neo4j.guidance.shelf import Catalogue
from emg_neo4j.guidance.values import Item, ItemKind
from emg_neo4j.store.database import Row
from emg_neo4j.text import printable

_DISCREDITED = -0.25
_EVIDENCE = 10


@dataclass(frozen=True)
class Inquiry:
    catalogue: Catalogue
    weights: Mapping[str, float]
    related: Sequence[tuple[Row, float]] = ()  # tasks with their scores, best first
    query: str = ""
    tools: frozenset[str] | None = None  # the agent's, if it has said
    vague: bool = False
    in_harness: bool = False  # whether the task has the template that is wrapped round the stored ones
    farther: Sequence[tuple[Row, float]] = ()  # more of the related tasks, if the nearest had no workflow to give
    nearby: Sequence[Row] = ()  # the nearest tasks, even if they are too far off to be related

    @cached_property
    def domain(self) -> set[str]:
        return domain_of(self.nearby, self.catalogue.by_topic)

    @cached_property
    def needs(self) -> Needs:
        return Needs(self.query, self.farther or self.related, self.domain)

    def permits(self, item: str, tools: Iterable[str], restated: Iterable[str] = ()) -> bool:
        """Whether people's overrides, the agent's tools and feedback let an item be served."""
        catalogue = self.catalogue
        if not (catalogue.allows(item) and all(map(self._has, tools))):
            return False
        # It must not say, behind a person's back, what they have disabled or reworded.
        if not catalogue.wording(item) and any(map(catalogue.is_overruled, restated)):
            return False
        return item in catalogue.overrides or item in catalogue.strategies or self.credit(item) > _DISCREDITED

    def permits_strategy(self, strategy: str) -> bool:
        node = self.catalogue.strategies.get(strategy)
        return node is not None and self.permits(strategy, node["tools"], (*node["lessons"], *node["merged"]))

    def credit(self, item: str) -> float:
        return credit_of(item, self.weights)

    def item(
        self, kind: ItemKind, item: str, text: str, score: float, runs: Sequence[str], speculative: bool = False
    ) -> Item:
        own = None if kind == "lesson" else self.catalogue.wording(item)
        return Item(
            id=item,
            kind=kind,
            text=printable(own or text),
            score=round(score * (1 + self.credit(item)), 4),
            evidence=tuple(runs[:_EVIDENCE]),
            speculative=speculative,
            pinned=self.catalogue.is_pinned(item),
        )

    def _has(self, tool: str) -> bool:
        """Whether the agent has a tool. With a shell, it has any program that advice may name."""
        if self.tools is None or tool in self.tools:
            return True
        has_shell = any(shell in self.tools for task, _ in self.related for shell in task["shells"] or ())
        return has_shell and all(tool not in (task["tools"] or ()) for task, _ in self.related)
