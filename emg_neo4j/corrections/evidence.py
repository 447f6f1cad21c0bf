"""What a task's runs, taken together, say about each action."""

from collections import Counter
from collections.abc import Iterable

from emg_neo4j.graph.runs import Run


class Evidence:
    def __init__(self, runs: Iterable[Run]) -> None:
        self.took: Counter[tuple[int, bool | None]] = Counter(
            (label, run.success) for run in runs for label in {step.action.label for step in run.steps}
        )
