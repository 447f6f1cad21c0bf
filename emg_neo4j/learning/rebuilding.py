"""Throwing away all that is derived, so that learning works it out again from the runs."""

from collections.abc import Iterator
from functools import partial

from emg_neo4j.graph.actions import NORMALIZATION_VERSION
from emg_neo4j.learning.learner import Learner
from emg_neo4j.store.database import Row
from emg_neo4j.store.namespace import PRIMARY_KINDS, Namespace, Transaction
from emg_neo4j.store.runs import graph_row, run_of

_KEPT = {*PRIMARY_KINDS, "run", "task"}
_PAGE = 200


def begin_rebuilding(transaction: Transaction, rules: str | None) -> None:
    """From here on, any `learn` starts afresh, so a rebuild that is cut short still gets done."""
    transaction.update(rebuilding=True, rules=rules or transaction.state.rules)


def start_afresh(learner: Learner) -> None:
    space = learner.space
    learner.write(_reset)
    for kind in kinds_in(space):
        while kind not in _KEPT and learner.write(partial(delete_some, f"{kind}/")):
            pass
    for page in space.pages("task", _PAGE):
        learner.write(partial(_reset_tasks, [task["id"] for task in page]))
    done, total = 0, space.count("run/")
    for page in space.pages("run", _PAGE):
        learner.write(partial(_replace_graphs, [graph_row(run_of(node, learner.state.profile)) for node in page]))
        done += len(page)
        learner.progress("Rebuilding graphs", done, total)
    learner.write(_finish)


def delete_some(prefix: str, transaction: Transaction) -> bool:
    """Delete a transaction's worth of the nodes whose keys start so, and say whether there were any."""
    return bool(transaction.column("namespace/delete_some", prefix=prefix, limit=500)[0])


def kinds_in(space: Namespace) -> Iterator[str]:
    """The kinds of node that the namespace holds."""
    after = ""
    while keys := space.column("namespace/kinds_after", after=after):
        kind, is_a_kind, _ = keys[0].partition("/")
        if is_a_kind:
            yield kind
        after = kind + "0"  # the character after "/"


def _reset(transaction: Transaction) -> None:
    transaction.update(rebuilding=True, embedder="", probe=b"", template=())
    transaction.new_epoch()


def _reset_tasks(ids: list[str], transaction: Transaction) -> None:
    transaction.run("learn/reset_tasks", ids=ids)
    for stage in ("outline", "drop"):
        transaction.queue(stage, ids)


def _replace_graphs(graphs: list[Row], transaction: Transaction) -> None:
    transaction.run("learn/reset_runs", ids=[graph["run"] for graph in graphs])
    transaction.run("runs/add_graphs", graphs=graphs)


def _finish(transaction: Transaction) -> None:
    transaction.queue("template", ["all"])
    transaction.update(rebuilding=False, normalization=NORMALIZATION_VERSION)
    transaction.announce("advice")
    transaction.new_epoch()
