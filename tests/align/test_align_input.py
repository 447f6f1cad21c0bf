"""What `align` refuses, and how it says so."""

import math

import numpy as np
import pytest

from emg_neo4j.align import (
    MAX_EDGE_PAIRS,
    MAX_EDGES,
    MAX_EXACT_PAIRS,
    MAX_NODES,
    EditCosts,
    LabeledGraph,
    align,
)
from emg_neo4j.errors import InputError, LimitError

PAIR = LabeledGraph("ab", [(0, 1, "x")])


@pytest.mark.parametrize(
    ("nodes", "edges", "message"),
    [
        ("ab", [(0, 1, "x"), (0, 2, "x")], r"edge 1 joins \(0, 2\), but the graph has 2 nodes"),
        ("ab", [(-1, 0, "x")], "edge 0 joins"),
        ("ab", [("a", "b", "x")], "edge 0 joins"),
        ("ab", [(0.5, 1, "x")], "edge 0 joins"),
        ("ab", [(0, 1)], "edge 0 has 2 parts"),
        ("ab", [0], r"\(from, to, label\)"),
        ([["a"]], [], "hashable"),
        ("ab", [(0, 1, {})], "hashable"),
    ],
)
def test_a_malformed_graph_is_refused(nodes, edges, message):
    with pytest.raises(InputError, match=message):
        LabeledGraph(nodes, edges)


def test_lists_and_arrays_make_the_same_graph_as_tuples():
    from_arrays = LabeledGraph(np.array([5, 6]), np.array([[0, 1, 9]]))
    assert from_arrays == LabeledGraph([5, 6], [[0, 1, 9]]) == LabeledGraph((5, 6), ((0, 1, 9),))
    assert align(from_arrays, LabeledGraph([6, 5], [(1, 0, 9)])).mapping == {0: 1, 1: 0}


@pytest.mark.parametrize("cost", [-1, math.nan, math.inf, "1", None])
@pytest.mark.parametrize("kind", ["node", "edge"])
def test_a_cost_must_be_a_finite_number_of_zero_or_more(kind, cost):
    with pytest.raises(InputError, match=f"the {kind} cost"):
        EditCosts(**{kind: cost})


@pytest.mark.parametrize(
    ("fixed", "message"),
    [({0: 1, 1: 1}, "both 0 and 1"), ({2: 0}, "g has 2 nodes"), ({0: -1}, "0 with -1"), ({"a": 0}, "'a'")],
)
def test_fixed_pairs_must_be_one_to_one_indices(fixed, message):
    with pytest.raises(InputError, match=message):
        align(PAIR, PAIR, fixed=fixed)


@pytest.mark.parametrize(
    "affinity", [[[0, 1]], [[0, 1], [1]], [[0, 2], [0, 0]], [[0, -1], [0, 0]], [[0, math.nan], [0, 0]], "high"]
)
def test_affinity_must_be_a_table_of_numbers_from_zero_to_one(affinity):
    with pytest.raises(InputError, match="affinity"):
        align(PAIR, PAIR, affinity=affinity)


def test_graphs_past_a_limit_are_refused():
    with pytest.raises(LimitError, match="nodes in one graph"):
        align(PAIR, LabeledGraph(range(MAX_NODES + 1)))
    with pytest.raises(LimitError, match="edges in one graph"):
        align(LabeledGraph("ab", PAIR.edges * (MAX_EDGES + 1)), PAIR)
    dense = LabeledGraph("ab", PAIR.edges * (math.isqrt(MAX_EDGE_PAIRS) + 1))
    with pytest.raises(LimitError, match="pairs of edges"):
        align(dense, dense)


def test_the_exact_limit_is_lower():
    graph = LabeledGraph(range(math.isqrt(MAX_EXACT_PAIRS) + 1))
    assert align(graph, graph).cost == 0
    with pytest.raises(LimitError, match="Align without exact"):
        align(graph, graph, exact=True)
