"""Whether an item may be served at all, going by people's overrides, by feedback, and by the agent's tools."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from emg_neo4j.guidance.credit import credit_of
from emg_neo4j.guidance.shelf import Advice
from emg_neo4j.store.database import Row

_DISCREDITED = -0.25


@dataclass(frozen=True)
class Permits:
    advice: Advice
    weights: Mapping[str, float]
    tools: frozenset[str] | None  # None if the agent has not said
    related: Sequence[Row]

    def item(self, item: str, tools: Iterable[str], restated: Iterable[str] = ()) -> bool:
        """`restated` are the other items whose content this one repeats."""
        advice = self.advice
        if not (advice.allows(item) and all(map(self._has, tools))):
            return False
        # It must not say, behind a person's back, what they have disabled or reworded.
        if not advice.wording(item) and any(map(advice.is_overruled, restated)):
            return False
        return item in advice.overrides or item in advice.strategies or credit_of(item, self.weights) > _DISCREDITED

    def strategy(self, strategy: str) -> bool:
        node = self.advice.strategies.get(strategy)
        return node is not None and self.item(strategy, node["tools"], (*node["lessons"], *node["merged"]))

    def _has(self, tool: str) -> bool:
        """Whether the agent has a tool. With a shell, it has any program that advice may name."""
        if self.tools is None or tool in self.tools:
            return True
        has_shell = any(shell in self.tools for task in self.related for shell in task["shells"] or ())
        return has_shell and all(tool not in (task["tools"] or ()) for task in self.related)
