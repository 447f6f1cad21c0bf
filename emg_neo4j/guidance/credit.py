"""What feedback has said so far: of each item, and of the rewards to expect. All of it is sums, so it can be undone."""

from collections.abc import Mapping, Sequence

from emg_neo4j.guidance.tickets import SHORT
from emg_neo4j.similarity.index import Near

_DOUBT = 10  # an item starts as if this many reports had found it to make no difference
_ALL = "all"


def credit_of(item: str, weights: Mapping[str, float]) -> float:
    """How much better than the baseline runs went when they were served this item: between -1 and 1."""
    short = item[:SHORT]
    return weights.get(f"gain-{short}", 0) / (weights.get(f"served-{short}", 0) + _DOUBT)


def running_baseline(tasks: Sequence[Near], weights: Mapping[str, float]) -> float:
    """The mean reward near these tasks, so that advice is not blamed for its tasks being hard."""
    overall = (weights.get(f"reward-{_ALL}", 0) + 0.5) / (weights.get(f"reports-{_ALL}", 0) + 1)
    rewards, reports = (
        sum(weights.get(f"{name}-{task[:SHORT]}", 0) for task, _ in tasks) / max(len(tasks), 1)
        for name in ("reward", "reports")
    )
    return (rewards + overall) / (reports + 1)


def credit_changes(items: Sequence[str], tasks: Sequence[Near], reward: float, gain: float) -> dict[str, float]:
    changes: dict[str, float] = {}
    for item in items:
        changes |= {f"gain-{item[:SHORT]}": gain, f"served-{item[:SHORT]}": 1.0}
    for task in (_ALL, *(task[:SHORT] for task, _ in tasks)):
        changes |= {f"reward-{task}": reward, f"reports-{task}": 1.0}
    return changes
