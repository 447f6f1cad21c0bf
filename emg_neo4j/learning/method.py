"""Keeping one machine for a namespace, so that paths of two are never mixed."""

from functools import partial

from emg_neo4j.learning.learner import Learner
from emg_neo4j.learning.rebuilding import delete_some
from emg_neo4j.learning.studies import BORROWABLE
from emg_neo4j.store.namespace import Transaction
from emg_neo4j.strategies import StrategySettings
from emg_neo4j.strategies.machine import Machine, chosen_machine
from emg_neo4j.strategies.method import Method
from emg_neo4j.text import digest

_ID = digest("method")
_DEFAULT = Method(machine=None, similarity=BORROWABLE)
_CHANGING = "changing"  # the key of no method, so that a change that is cut short is made again


def settle_method(learner: Learner, settings: StrategySettings) -> Method:
    """The namespace's method, with what `settings` say in its place. If that is new, every run is mapped again."""
    (row,) = learner.space.run("strategies/method", id=_ID)
    stored = _DEFAULT
    if chosen := row["method"]:
        machine = Machine.model_validate_json(chosen["machine"]) if chosen["machine"] else None
        stored = Method(machine=machine, similarity=chosen["similarity"])
    machine = stored.machine if settings.machine is None else chosen_machine(settings.machine)
    similarity = stored.similarity if settings.similarity is None else settings.similarity
    method = Method(machine=machine, similarity=similarity)
    if method.key != stored.key or method.key != (row["mapped"] or _DEFAULT.key):
        learner.write(partial(_begin, method))
        for kind in ("path", "move", "strategy"):
            while learner.write(partial(delete_some, f"{kind}/")):
                pass
        for page in learner.space.pages("task"):
            learner.write(partial(_queue, [task["id"] for task in page]))
        learner.write(partial(_finish, method))
    return method


def _begin(method: Method, transaction: Transaction) -> None:
    machine = method.machine and method.machine.model_dump_json()
    transaction.put("method", [{"id": _ID, "machine": machine, "similarity": method.similarity}])
    transaction.put("mapping", [{"id": _ID, "method": _CHANGING}])


def _queue(tasks: list[str], transaction: Transaction) -> None:
    transaction.queue("path", tasks)


def _finish(method: Method, transaction: Transaction) -> None:
    transaction.put("mapping", [{"id": _ID, "method": method.key}])
    if method.key == _DEFAULT.key:
        transaction.delete("method", [_ID])
        transaction.delete("mapping", [_ID])
    transaction.announce("advice")
