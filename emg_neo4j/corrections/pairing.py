"""Pairing each failed run with its closest success, and aligning the two."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from emg_neo4j.align import MAX_NODES, LabeledGraph, align
from emg_neo4j.corrections.correction import Correction
from emg_neo4j.corrections.edits import EdgeEdit
from emg_neo4j.corrections.evidence import Evidence
from emg_neo4j.corrections.key_edits import KeyEdit
from emg_neo4j.corrections.plan import CommonSubgraph, EditPlan
from emg_neo4j.corrections.ranking import key_edits
from emg_neo4j.corrections.similarity import affinity
from emg_neo4j.errors import LimitError
from emg_neo4j.graph.decision import ActionDecisionGraph
from emg_neo4j.graph.profile import DEFAULT_PROFILE, Profile
from emg_neo4j.graph.runs import Run
from emg_neo4j.trajectory import Origins, Trajectory

SHORTLIST = 5

Graphs = Mapping[str, ActionDecisionGraph]


def diff(
    failed: Trajectory,
    successful: Trajectory,
    *,
    others: Iterable[Trajectory] = (),
    exact: bool = False,
    profile: Profile = DEFAULT_PROFILE,
) -> Correction:
    """What the failed run should have done differently. `others`, more runs of the task, are evidence."""
    origins = Origins()
    others = (run for run in others if run is not failed and run is not successful)
    ours, theirs, *evidence = (Run.of(run, profile, origins) for run in (failed, successful, *others))
    return correct(ours, theirs, evidence=evidence, exact=exact)


def correct(
    failed: Run,
    successful: Run,
    *,
    evidence: Iterable[Run] | None = None,
    graphs: Graphs | None = None,
    exact: bool = False,
) -> Correction:
    """The correction of one run by another. `graphs` holds, by run id, any graphs that are already built."""
    ours, theirs = _Side.of(failed, graphs), _Side.of(successful, graphs)
    others = [run for run in evidence or () if run.id not in (failed.id, successful.id)]
    return _correction(ours, theirs, _match(ours, theirs, exact), Evidence([failed, successful, *others]))


def _log_skipped(run: Run, error: LimitError) -> None:
    logging.getLogger(__name__).warning("Run %s has no correction: %s", run.id, error)


def correct_task(
    runs: Sequence[Run],
    *,
    graphs: Graphs | None = None,
    exact: bool = False,
    on_skip: Callable[[Run, LimitError], None] = _log_skipped,
) -> list[Correction]:
    """A correction for each failed run of one task, in the order of their ids.

    A run too large to align with any shortlisted success is handed to `on_skip`, and the rest go on.
    """
    settled = sorted((run for run in runs if run.success is not None), key=lambda run: run.id)
    if len({run.success for run in settled}) < 2:
        return []
    successes = _Successes(_Side.of(run, graphs) for run in settled if run.success)
    evidence = Evidence(settled)
    closest: dict[_Shape, tuple[_Side, _Match]] = {}
    corrections = []
    for ours in (_Side.of(run, graphs) for run in settled if not run.success):
        try:
            if ours.shape not in closest:
                closest[ours.shape] = _cheapest(ours, successes.shortlist(ours), exact)
        except LimitError as error:
            on_skip(ours.run, error)
        else:
            corrections.append(_correction(ours, *closest[ours.shape], evidence))
    return corrections


_Shape = tuple[tuple[int, ...], tuple[tuple[int, int, tuple[int, bool]], ...]]


@dataclass(frozen=True)
class _Side:
    """One run of a pair, with its graph."""

    run: Run
    graph: ActionDecisionGraph

    @classmethod
    def of(cls, run: Run, graphs: Graphs | None) -> "_Side":
        return cls(run, graphs[run.id] if graphs and run.id in graphs else ActionDecisionGraph.of(run))

    @cached_property
    def shape(self) -> _Shape:
        """All that the aligner sees: runs of one shape are aligned once."""
        edges = sorted((edge.source, edge.target, (edge.label, edge.valid)) for edge in self.graph.edges)
        return tuple(node.label for node in self.graph.nodes), tuple(edges)

    @cached_property
    def labels(self) -> tuple[Counter[int], Counter[tuple[int, bool]]]:
        nodes, edges = self.shape
        return Counter(nodes), Counter(label for _, _, label in edges)


@dataclass(frozen=True)
class _Match:
    mapping: dict[int, int]
    cost: int
    lower_bound: int


class _Successes:
    """A task's successful runs, one of each shape, indexed by their actions."""

    def __init__(self, sides: Iterable[_Side]) -> None:
        first: dict[_Shape, _Side] = {}
        for side in sides:
            first.setdefault(side.shape, side)
        self._sides = list(first.values())
        self._sizes = np.array([len(side.graph.nodes) for side in self._sides])
        holders = defaultdict(list)
        for index, side in enumerate(self._sides):
            for node in side.graph.nodes:
                holders[node.label].append(index)
        self._holders = {label: np.array(indices) for label, indices in holders.items()}

    def shortlist(self, failed: _Side) -> list[_Side]:
        """The successes that have the largest share of their actions in common with the run."""
        labels, _ = failed.shape
        holders = np.concatenate([self._holders[label] for label in labels if label in self._holders])
        shared = np.bincount(holders, minlength=len(self._sides))
        share = shared / (self._sizes + len(labels) - shared)
        return [self._sides[index] for index in np.argsort(-share, kind="stable")[:SHORTLIST]]


def _least_cost(ours: _Side, theirs: _Side) -> int:
    """A bound that ignores structure: each label without an equal on the other side takes an edit."""
    (our_nodes, our_edges), (their_nodes, their_edges) = ours.labels, theirs.labels
    nodes = max(our_nodes.total(), their_nodes.total()) - (our_nodes & their_nodes).total()
    return nodes + max(our_edges.total(), their_edges.total()) - (our_edges & their_edges).total()


def _cheapest(ours: _Side, shortlist: Sequence[_Side], exact: bool) -> tuple[_Side, _Match]:
    best: tuple[_Side, _Match] | None = None
    refusals = []
    for theirs in sorted(shortlist, key=lambda side: (_least_cost(ours, side), side.run.id)):
        if best and (_least_cost(ours, theirs), theirs.run.id) > (best[1].cost, best[0].run.id):
            break
        try:
            match = _match(ours, theirs, exact)
        except LimitError as error:
            refusals.append(error)
            continue
        if not best or (match.cost, theirs.run.id) < (best[1].cost, best[0].run.id):
            best = theirs, match
    if best is None:
        raise refusals[0]
    return best


def _match(ours: _Side, theirs: _Side, exact: bool) -> _Match:
    g, h = (LabeledGraph(nodes=side.shape[0], edges=side.shape[1]) for side in (ours, theirs))
    actions = ([node.action for node in side.graph.nodes] for side in (ours, theirs))
    # The aligner refuses larger graphs, and should do so without a wait.
    alike = affinity(*actions) if max(len(g.nodes), len(h.nodes)) <= MAX_NODES else None
    found = align(g, h, fixed={0: 0}, exact=exact, affinity=alike)
    # Every edit costs 1, so a fractional bound proves the next whole number.
    return _Match(dict(sorted(found.mapping.items())), round(found.cost), math.ceil(found.lower_bound - 1e-6))


def _correction(ours: _Side, theirs: _Side, match: _Match, evidence: Evidence) -> Correction:
    failed, successful = ours.run, theirs.run
    plan = EditPlan.of(ours.graph, theirs.graph, match.mapping, match.lower_bound)
    edits = key_edits(failed, successful, evidence)
    return Correction(
        failed_id=failed.id,
        successful_id=successful.id,
        task=failed.task,
        failed_graph=ours.graph,
        successful_graph=theirs.graph,
        mapping=match.mapping,
        plan=plan,
        common=CommonSubgraph.of(ours.graph, theirs.graph, match.mapping),
        key_edits=tuple(_tied_to_plan(edit, plan, ours.graph, theirs.graph) for edit in edits),
        speculative=failed.task_key != successful.task_key or failed.loosely_identified,
    )


def _tied_to_plan(
    edit: KeyEdit, plan: EditPlan, failed: ActionDecisionGraph, successful: ActionDecisionGraph
) -> KeyEdit:
    """The key edit with its operation: the edit of its action, or else of an edge that leads there."""
    ours = None if edit.failed_step is None else failed.order()[edit.failed_step]
    theirs = None if edit.successful_step is None else successful.order()[edit.successful_step]
    touching = (
        (isinstance(operation, EdgeEdit), -hits, index)
        for index, operation in enumerate(plan.operations)
        if (hits := 2 * (ours in operation.failed_nodes[-1:]) + (theirs in operation.successful_nodes[-1:]))
    )
    best = min(touching, default=None)
    return edit.model_copy(update={"operation": best[2]}) if best else edit
