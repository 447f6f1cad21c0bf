"""Turning a reward into changes of weight. Each report keeps its changes, so a later one can take them back."""

import math
from collections import ChainMap, Counter
from collections.abc import Mapping

from pydantic import Field

from emg_neo4j.errors import InputError
from emg_neo4j.guidance import tickets
from emg_neo4j.guidance.credit import credit_changes, running_baseline
from emg_neo4j.guidance.recall import Recaller
from emg_neo4j.guidance.selection import Inquiry, routes_for
from emg_neo4j.store.database import Row
from emg_neo4j.store.namespace import Transaction
from emg_neo4j.strategies.weights import weight_changes
from emg_neo4j.text import digest
from emg_neo4j.trajectory import Frozen

# A running baseline knows little of this task, so a gain over it is mostly luck, and moves the weights less.
_UNPAIRED = 0.25


class Feedback(Frozen):
    guidance: str = Field(title="Guidance")
    reward: float = Field(title="Reward")
    baseline: float = Field(title="Baseline")
    replaced: bool = Field(default=False, title="Replaced An Earlier Report")


def give_feedback(
    recaller: Recaller, guidance: str, reward: float, baseline: float | None, episode: Row | None = None
) -> Feedback:
    """`episode` is what a training keeps with the report, including an id by which to find it again."""
    shelf = recaller.shelf
    ticket = tickets.redeem(shelf.space.scope, guidance)
    if not all(isinstance(value, int | float) and math.isfinite(value) for value in (reward, baseline or 0)):
        raise InputError("The reward and the baseline must be finite numbers.")
    named = episode or {"id": digest(guidance)}
    report = named["id"]
    found = shelf.space.run("feedback/tasks", tasks=[list(match) for match in ticket.tasks])
    _, tasks = shelf.tasks([row["id"] for row in found])
    related = [(tasks[row["id"]], row["score"]) for row in found if row["id"] in tasks]

    def work(transaction: Transaction) -> Feedback:
        # The lock is held, so these weights are the latest, and stay so until this commits.
        shelf.adopt(transaction.state, transaction)
        earlier = transaction.get("feedback", [report]).get(report, {})
        undone = dict(zip(earlier.get("weights", ()), earlier.get("changes", ()), strict=True))
        weights = ChainMap({name: shelf.weights.get(name, 0) - undone[name] for name in undone}, shelf.weights)
        expected = running_baseline(ticket.tasks, weights) if baseline is None else baseline
        gain = min(max(reward - expected, -1), 1)
        routes = routes_for(Inquiry(shelf.catalogue, weights, related))
        served = sorted({route.strategy for route in routes if route.strategy[: tickets.SHORT] in ticket.items})
        changes = credit_changes(ticket.items, ticket.tasks, reward, gain)
        changes |= weight_changes(routes, served, gain * (_UNPAIRED if baseline is None else 1))
        given = Feedback(guidance=guidance, reward=reward, baseline=expected, replaced=bool(earlier))
        kept = named | {"weights": list(changes), "changes": [float(each) for each in changes.values()]}
        transaction.put("feedback", [given.model_dump(exclude={"replaced"}) | kept])
        net = Counter(changes)
        net.subtract(undone)
        add_to_weights(transaction, net)
        return given

    return shelf.space.write(work)


def add_to_weights(transaction: Transaction, changes: Mapping[str, float]) -> None:
    transaction.run("feedback/add", changes=[[name, float(change)] for name, change in changes.items()])
    transaction.announce("weights")
