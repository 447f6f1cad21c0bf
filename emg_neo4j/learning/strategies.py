"""The last stage of learning: paths, then strategies, then the links between the two."""

from collections.abc import Sequence
from functools import partial

from emg_neo4j.learning.consulting import Consultant
from emg_neo4j.learning.learner import Batch, Learner
from emg_neo4j.learning.method import settle_method
from emg_neo4j.learning.moves import tally_of
from emg_neo4j.learning.paths import map_paths
from emg_neo4j.lessons import Lesson
from emg_neo4j.store.database import Row
from emg_neo4j.store.namespace import Transaction
from emg_neo4j.strategies import StrategySettings
from emg_neo4j.strategies.induction import induce
from emg_neo4j.strategies.method import Method

_PATHS = 2000  # linked in one transaction


def induce_strategies(learner: Learner, settings: StrategySettings) -> None:
    method = settle_method(learner, settings)
    with Consultant(learner, method, settings) as consultant:
        consultant.read_runs()
        map_paths(learner, method)
        for batch in learner.batches("induce", "Inducing strategies", 2):
            _induce(learner, method, consultant, batch)
    for batch in learner.batches("support", "Linking paths to strategies", 500):
        paths = learner.space.column("strategies/paths_of", ids=batch.ids)
        for start in range(0, max(len(paths), 1), _PATHS):
            is_last = start + _PATHS >= len(paths)
            learner.write(partial(_link, paths[start : start + _PATHS]), batch if is_last else None)


def _induce(learner: Learner, method: Method, consultant: Consultant, batch: Batch) -> None:
    nodes = {row["kind"]: row["nodes"] for row in learner.space.run("strategies/evidence")}
    lessons = [Lesson.model_validate(node | {"text": node.get("own_text", node["text"])}) for node in nodes["lesson"]]
    tallies = [tally_of(node) for node in nodes["move"]]
    strategies, decisions = induce(tallies, method.machines, lessons)
    replies = {node["id"]: node for node in nodes["reply"]}
    verdicts = consultant.review(strategies, decisions, tallies, lessons, replies)
    wordings = [
        {"id": each.id, "text": verdicts.wordings.get(each.id, each.text)}
        | {"own_text": each.text if each.id in verdicts.wordings else None}
        for each in lessons
    ]
    rows = [strategy.model_dump(mode="json") for strategy in verdicts.strategies]
    written = _changed(rows, nodes["strategy"])
    dropped = sorted({node["id"] for node in nodes["strategy"]} - {row["id"] for row in rows})
    relinked = _changed([{name: row[name] for name in ("id", "moves", "prior")} for row in rows], nodes["strategy"])
    decided = _changed([{"id": move} | each._asdict() for move, each in verdicts.decisions.items()], nodes["move"])
    reworded = _changed(wordings, nodes["lesson"])

    def write(transaction: Transaction) -> None:
        for kind, gone in (("strategy", dropped), ("reply", sorted(replies.keys() - verdicts.replies))):
            if gone:
                transaction.delete(kind, gone)
        for kind, changed in (("move", decided), ("lesson", reworded)):
            if changed:
                transaction.run("strategies/update", kind=kind, nodes=changed)
        if written:
            transaction.put("strategy", written)
        transaction.queue("support", (row["id"] for row in relinked))
        if written or dropped or reworded:
            transaction.announce("advice")

    learner.write(write, batch)
    learner.counts["strategies"] += len(written)


def _changed(rows: Sequence[Row], nodes: Sequence[Row]) -> list[Row]:
    """The rows that say something that their nodes do not."""
    stored = {node["id"]: node for node in nodes}
    return [row for row in rows if any(stored.get(row["id"], {}).get(name) != value for name, value in row.items())]


def _link(paths: list[str], transaction: Transaction) -> None:
    transaction.run("strategies/support", ids=paths)
