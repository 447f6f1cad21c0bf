"""One namespace of the store: its settings, and reads and writes that cannot leave it."""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import neo4j

from emg_neo4j.errors import InputError, StoreError
from emg_neo4j.graph.actions import NORMALIZATION_VERSION
from emg_neo4j.graph.profile import DEFAULT_PROFILE, Profile
from emg_neo4j.store.database import Database, Row, rows_of
from emg_neo4j.store.queries import query
from emg_neo4j.store.schema import refuse_newer
from emg_neo4j.text import digest
from emg_neo4j.trajectory import Frozen

T = TypeVar("T")

# Besides runs, what people put here, which no learning could work out again. These nodes have no relationships.
PRIMARY_KINDS = ("forgotten", "override", "feedback", "weight", "method", "reply")

_LONGEST_NAME = 200
_CHANGES = 2000  # nodes fetched at once
_parse_profile = cache(Profile.model_validate_json)


class State(Frozen):
    """The Namespace node. Each counter is the revision at which its part of the store last changed."""

    epoch: str = ""  # changes when vectors are deleted, so that clients load them afresh
    revision: int = 0
    learned: int = 0
    vectors: int = 0
    advice: int = 0
    weights: int = 0
    outcomes: int = 0
    learner: str = ""  # the client that may write what it learns
    rebuilding: bool = False
    normalization: int = NORMALIZATION_VERSION
    rules: str = DEFAULT_PROFILE.model_dump_json(exclude_defaults=True)
    embedder: str = ""
    probe: bytes = b""  # the embedder's vector for one fixed text
    template: tuple[str, ...] = ()

    @property
    def profile(self) -> Profile:
        return _parse_profile(self.rules)


class Queries(ABC):
    """What can be asked both inside a transaction and outside one."""

    scope: str

    @abstractmethod
    def run(self, name: str, **parameters: Any) -> list[Row]:
        """The rows of the query in cypher/ that has this name."""

    def column(self, name: str, **parameters: Any) -> list[Any]:
        """The first column of a query's rows."""
        return [next(iter(row.values())) for row in self.run(name, **parameters)]

    def get(self, kind: str, ids: Iterable[str]) -> dict[str, Row]:
        """The properties of those nodes of a kind that exist, by id."""
        return {node["id"]: node for node in self.column("namespace/get_nodes", kind=kind, ids=list(ids))}

    def pages(self, kind: str, size: int = 500) -> Iterator[list[Row]]:
        """The properties of every node of a kind, in the order of their ids."""
        after = ""
        while page := self.column("namespace/nodes", kind=kind, after=after, limit=size):
            yield page
            if len(page) < size:
                return
            after = page[-1]["id"]

    def changes(self, feed: str, properties: list[str], after: int, until: int) -> Iterator[list[Any]]:
        """Pages of [id, *properties] for the nodes of a feed that changed between two revisions."""
        while after < until:
            window = {"after": after, "until": until, "limit": _CHANGES}
            (page,) = self.run("namespace/changes", feed=feed, properties=properties, **window)
            yield page["nodes"]
            after = page["last"]

    def count(self, prefix: str) -> int:
        return int(self.column("namespace/count", prefix=prefix)[0])

    def alias(self, kind: str, name: str) -> str:
        """The indexed form of the id that a log gave a run or a task."""
        return digest(self.scope, kind, name)


class Transaction(Queries):
    """A write, made while holding the namespace's lock."""

    def __init__(self, space: "Namespace", transaction: neo4j.ManagedTransaction) -> None:
        self.scope = space.scope
        self._transaction = transaction
        self._parameters: Row = dict(space.parameters)
        initial = space.blank_state().model_dump() | {"epoch": secrets.token_hex(8)}
        (locked,) = self.run("namespace/lock", initial=initial)
        refuse_newer(locked["version"])
        self.state = state_of(locked["state"])
        self._parameters["revision"] = self.state.revision

    def run(self, name: str, **parameters: Any) -> list[Row]:
        return rows_of(self._transaction.run(query(name), self._parameters | parameters))

    def update(self, **changes: Any) -> None:
        self.run("namespace/update", changes=changes)
        self.state = self.state.model_copy(update=changes)

    def announce(self, *counters: str) -> None:
        """Tell the clients that keep these parts in memory that they have changed."""
        self.update(**dict.fromkeys(counters, self.state.revision))

    def new_epoch(self) -> None:
        self.update(epoch=secrets.token_hex(8))

    def put(self, kind: str, nodes: Iterable[Row]) -> None:
        """Create or replace nodes that have no relationships. Their label is the kind, capitalized."""
        self.run("namespace/put_nodes", kind=kind, label=kind.capitalize(), nodes=list(nodes))

    def delete(self, kind: str, ids: Iterable[str]) -> None:
        self.run("namespace/delete_nodes", kind=kind, ids=list(ids))

    def queue(self, stage: str, ids: Iterable[str]) -> None:
        """Leave work for a stage of the next `learn`."""
        if distinct := sorted(set(ids)):
            self.run("todo/add", stage=stage, ids=distinct)


class Namespace(Queries):
    def __init__(self, database: Database, name: str, profile: Profile | None = None) -> None:
        if not (isinstance(name, str) and 0 < len(name) <= _LONGEST_NAME and name.isprintable()):
            raise InputError(f"A namespace is 1 to {_LONGEST_NAME} printable characters, not {name!r:.60}.")
        self.name = name
        self.scope = digest(name) + "/"
        self.parameters = {"namespace": name, "scope": self.scope}
        self.rules = profile.model_dump_json(exclude_defaults=True) if profile else None
        self._database = database

    def run(self, name: str, **parameters: Any) -> list[Row]:
        """Read, from any member of a cluster that has caught up with this client's writes."""
        return self._database.read(name, self.parameters | parameters)

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` atomically. It may be called again, so it must change nothing outside the store."""
        return self._database.write(lambda transaction: work(Transaction(self, transaction)))

    def state(self) -> State:
        found = self.column("namespace/state")
        return state_of(found[0]) if found else self.blank_state()

    def blank_state(self) -> State:
        """The state of a namespace in which nothing was ever written."""
        return State(rules=self.rules) if self.rules else State()

    def profile_in(self, state: State) -> Profile:
        """The stored profile, which this client's own must not contradict."""
        if self.rules and _parse_profile(self.rules).key != state.profile.key:
            raise InputError(
                f"Namespace {self.name!r} was built with another profile: leave the profile out to use that "
                "one, or change it with `emg rebuild --profile FILE`."
            )
        return state.profile

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        """Wait until no other client is learning in this namespace, and keep others waiting."""
        with self._database.holding("namespace/hold", dict(self.parameters)):
            yield


def state_of(properties: Row) -> State:
    state = State.model_validate(properties)
    if state.normalization > NORMALIZATION_VERSION:
        raise StoreError("This namespace was written by a newer emg-neo4j and was left untouched: upgrade it.")
    return state
