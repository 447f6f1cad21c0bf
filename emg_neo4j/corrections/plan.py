"""What a mapping between two graphs implies: the edit plan, and the subgraph that it leaves alone."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any, Self

from pydantic import Field

from emg_neo4j.corrections.edits import (
    AddEdge,
    AddNode,
    DeleteEdge,
    DeleteNode,
    EdgeEdit,
    Edit,
    RelabelEdge,
    RelabelNode,
)
from emg_neo4j.errors import InputError
from emg_neo4j.graph.decision import ActionDecisionGraph, Edge, Node
from emg_neo4j.text import canonical_json
from emg_neo4j.trajectory import Frozen

_EdgeKey = tuple[int, int, int, bool]


class CommonSubgraph(Frozen):
    """What matches in both label and structure, as pairs of indices into the failed and successful graph."""

    nodes: tuple[tuple[int, int], ...] = Field(title="Common Nodes")
    edges: tuple[tuple[int, int], ...] = Field(title="Common Edges")

    @classmethod
    def of(cls, failed: ActionDecisionGraph, successful: ActionDecisionGraph, mapping: Mapping[int, int]) -> Self:
        kept = {i: j for i, j in sorted(mapping.items()) if failed.nodes[i].label == successful.nodes[j].label}
        theirs = {_key(edge): index for index, edge in enumerate(successful.edges)}
        images = (
            (index, (kept[edge.source], kept[edge.target], edge.label, edge.valid))
            for index, edge in enumerate(failed.edges)
            if edge.source in kept and edge.target in kept
        )
        return cls(nodes=tuple(kept.items()), edges=tuple((i, theirs[key]) for i, key in images if key in theirs))


class EditPlan(Frozen):
    """The edits that turn the failed graph into the successful one. Each costs 1."""

    operations: tuple[Edit, ...] = Field(title="Operations")
    cost: int = Field(title="Cost")
    lower_bound: int = Field(title="Lower Bound")

    @classmethod
    def of(
        cls,
        failed: ActionDecisionGraph,
        successful: ActionDecisionGraph,
        mapping: Mapping[int, int],
        lower_bound: int = 0,
    ) -> Self:
        ids = plan_ids(failed, successful, mapping)
        operations = (*_node_edits(failed, successful, ids), *_edge_edits(failed, successful, ids))
        return cls(operations=operations, cost=len(operations), lower_bound=lower_bound)

    @property
    def proof(self) -> str:
        """How far the plan can be from the shortest one."""
        gap = self.cost - self.lower_bound
        return f"at most {gap} over" if gap > 0 else "shortest"

    def to_canonical_json(self) -> str:
        """The plan in normalized values, so that the same two runs give the same bytes however written."""
        return canonical_json({"cost": self.cost, "operations": [edit.canonical() for edit in self.operations]})

    def apply(self, graph: ActionDecisionGraph) -> ActionDecisionGraph:
        """The graph after the plan's edits. No run took it, so its edges have no step numbers."""
        nodes = dict(enumerate(graph.nodes))
        edges = {_key(edge): edge.observation for edge in graph.edges}
        for edit in self.operations:
            if not (_edit_edge(edit, edges) if isinstance(edit, EdgeEdit) else _edit_node(edit, nodes)):
                raise InputError(f"the plan was made for another graph: cannot {edit.text}")
        index = {node: position for position, node in enumerate(sorted(nodes))}
        if any(source not in index or target not in index for source, target, _, _ in edges):
            raise InputError("the plan was made for another graph: it leaves an edge without its action")
        return ActionDecisionGraph(
            nodes=tuple(nodes[node] for node in index),
            edges=tuple(
                Edge(source=index[source], target=index[target], label=label, valid=valid, observation=observation)
                for (source, target, label, valid), observation in edges.items()
            ),
        )


def plan_ids(
    failed: ActionDecisionGraph, successful: ActionDecisionGraph, mapping: Mapping[int, int]
) -> dict[int, int]:
    """The id that a plan gives each node of the successful graph."""
    ids = {j: i for i, j in mapping.items()}
    added = [j for j in range(len(successful.nodes)) if j not in ids]
    return ids | {j: i for i, j in enumerate(added, len(failed.nodes))}


def _key(edge: Edge | EdgeEdit) -> _EdgeKey:
    return edge.source, edge.target, edge.label, edge.valid


def _edit_node(edit: AddNode | DeleteNode | RelabelNode, nodes: dict[int, Node]) -> bool:
    """Make the edit, and say whether it fitted."""
    old = nodes.pop(edit.node, None)
    if isinstance(edit, AddNode):
        nodes[edit.node] = Node(action=edit.action, text=edit.written)
        return old is None
    if isinstance(edit, RelabelNode):
        nodes[edit.node] = Node(action=edit.new_action, text=edit.new_written)
    return old is not None and old.label == edit.action.label


def _edit_edge(edit: EdgeEdit, edges: dict[_EdgeKey, str]) -> bool:
    """Make the edit, and say whether it fitted."""
    old = edges.pop(_key(edit), None)
    if isinstance(edit, AddEdge):
        edges[_key(edit)] = edit.observation
        return old is None
    if isinstance(edit, RelabelEdge):
        edges[edit.source, edit.target, edit.new_label, edit.new_valid] = edit.new_observation
    return old is not None


def _node_edits(failed: ActionDecisionGraph, successful: ActionDecisionGraph, ids: Mapping[int, int]) -> Iterator[Edit]:
    images = {i: j for j, i in ids.items()}
    for i, old in enumerate(failed.nodes):
        if i not in images:
            yield DeleteNode(node=i, action=old.action, written=old.text, failed_nodes=(i,))
    for i, j in sorted(images.items()):
        new = successful.nodes[j]
        if i >= len(failed.nodes):
            yield AddNode(node=i, action=new.action, written=new.text, successful_nodes=(j,))
        elif (old := failed.nodes[i]).label != new.label:
            yield RelabelNode(
                node=i,
                action=old.action,
                written=old.text,
                new_action=new.action,
                new_written=new.text,
                failed_nodes=(i,),
                successful_nodes=(j,),
            )


def _edge_edits(failed: ActionDecisionGraph, successful: ActionDecisionGraph, ids: Mapping[int, int]) -> list[Edit]:
    ours = {_key(edge): edge for edge in failed.edges}
    theirs = {(ids[edge.source], ids[edge.target], edge.label, edge.valid): edge for edge in successful.edges}
    between: dict[tuple[int, int], tuple[list[Edge], list[Edge]]] = defaultdict(lambda: ([], []))
    for key in sorted(ours.keys() ^ theirs.keys()):
        between[key[:2]][key in theirs].append(ours.get(key) or theirs[key])

    deleted: list[Edit] = []
    relabelled: list[Edit] = []
    added: list[Edit] = []
    for ends, (olds, news) in between.items():
        for old, new in zip_longest(olds, news):
            if new is None:
                deleted.append(DeleteEdge(**_fields(ends, old), failed_nodes=_ends(old)))
            elif old is None:
                added.append(AddEdge(**_fields(ends, new), successful_nodes=_ends(new)))
            else:
                relabelled.append(
                    RelabelEdge(
                        **_fields(ends, old),
                        new_label=new.label,
                        new_valid=new.valid,
                        new_observation=new.observation,
                        failed_nodes=_ends(old),
                        successful_nodes=_ends(new),
                    )
                )
    return deleted + relabelled + added


def _fields(ends: tuple[int, int], edge: Edge) -> dict[str, Any]:
    source, target = ends
    return {
        "source": source,
        "target": target,
        "label": edge.label,
        "valid": edge.valid,
        "observation": edge.observation,
    }


def _ends(edge: Edge) -> tuple[int, ...]:
    return (edge.source,) if edge.source == edge.target else (edge.source, edge.target)
