"""`align` against brute force, hand-worked cases and planted answers."""

import itertools
import os
import pickle
import random
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from emg_neo4j.align import Alignment, EditCosts, LabeledGraph, align, exact
from emg_neo4j.errors import LimitError

UNIT = EditCosts()


def price(g, h, mapping, costs=UNIT):
    """Apply the mapping edit by edit."""
    assert len(set(mapping.values())) == len(mapping)
    relabelled = sum(g.nodes[u] != h.nodes[x] for u, x in mapping.items())
    node_edits = len(g.nodes) + len(h.nodes) - 2 * len(mapping) + relabelled
    wanted, unlike, edge_edits = list(h.edges), [], 0
    for u, v, label in g.edges:
        edge = mapping.get(u), mapping.get(v), label
        if edge in wanted:
            wanted.remove(edge)
        else:
            unlike.append(edge)
    for edge in unlike:
        edge_edits += 1  # a relabel if an edge with these ends is still wanted, or else a deletion
        if twins := [other for other in wanted if other[:2] == edge[:2]]:
            wanted.remove(twins[0])
    return costs.node * node_edits + costs.edge * (edge_edits + len(wanted))


def optimum(g, h, costs=UNIT, fixed=None):
    """The least price of every mapping, partial ones too."""
    n, m = len(g.nodes), len(h.nodes)
    mappings = (
        dict(zip(rows, columns, strict=True))
        for size in range(min(n, m) + 1)
        for rows in itertools.combinations(range(n), size)
        for columns in itertools.permutations(range(m), size)
    )
    return min(price(g, h, mapping, costs) for mapping in mappings if mapping.items() >= (fixed or {}).items())


def multigraph(rng, size, edges, labels=2):
    ends = [(rng.randrange(size), rng.randrange(size)) for _ in range(edges if size else 0)]
    nodes = [rng.randrange(labels) for _ in range(size)]
    return LabeledGraph(nodes, [(u, v, rng.randrange(labels)) for u, v in ends])


def undirected(rng, size, edges):
    ends = rng.sample(list(itertools.combinations(range(size), 2)), edges)
    return LabeledGraph([None] * size, [(u, v, None) for pair in ends for u, v in (pair, pair[::-1])])


def chain(actions, observations=None):
    observations = observations or ["ok"] * len(actions)
    return LabeledGraph(actions, [(i, i + 1, observations[i]) for i in range(len(actions) - 1)])


def shuffled(rng, graph):
    order = rng.sample(range(len(graph.nodes)), len(graph.nodes))
    place = {node: index for index, node in enumerate(order)}
    return LabeledGraph([graph.nodes[i] for i in order], [(place[u], place[v], x) for u, v, x in graph.edges])


@pytest.mark.parametrize(
    ("g", "h", "cost"),
    [
        (LabeledGraph([]), LabeledGraph([]), 0),
        (LabeledGraph([]), chain("abc"), 5),
        (LabeledGraph("a", [(0, 0, "x")]), LabeledGraph([]), 2),
        (chain("abc"), chain("axc"), 1),
        (chain("ab", "x"), chain("ab", "y"), 1),
        (chain("abc"), chain("ac"), 3),
        (LabeledGraph("ab", [(0, 1, "x")]), LabeledGraph("ab", [(1, 0, "x")]), 2),
        (LabeledGraph("ab", [(0, 1, "x")] * 3), LabeledGraph("ab", [(0, 1, "x"), (0, 1, "y")]), 2),
        (LabeledGraph("ab", [(0, 0, "x")]), LabeledGraph("ab", [(0, 1, "x")]), 2),
        (LabeledGraph([("a", 1), None, 7]), LabeledGraph([7, ("a", 1), "7"]), 1),
    ],
)
def test_each_edit_costs_one(g, h, cost):
    alignment = align(g, h)
    assert (alignment.cost, alignment.lower_bound, price(g, h, alignment.mapping)) == (cost, cost, cost)
    assert {type(number) for number in (alignment.cost, alignment.lower_bound, *alignment.mapping)} == {int}


@pytest.mark.parametrize(
    ("node", "edge"),
    [(1, 1), (3, 1), (2, 5), (0, 1), (1, 0), (0, 0), (0.3, 0.1), (10**15, 1), (1, 10**15), (Fraction(2, 3), 1)],
)
def test_small_graphs_get_the_optimum_and_a_true_bound(node, edge):
    rng, costs = random.Random(f"{node} {edge}"), EditCosts(node, edge)
    slack = 1e-12 if isinstance(node, float) else 0
    for _ in range(20):
        g, h = (multigraph(rng, rng.randint(1, 5), rng.randint(0, 9)) for _ in range(2))
        fixed = {rng.randrange(len(g.nodes)): rng.randrange(len(h.nodes))} if rng.random() < 0.4 else {}
        least, alignment = optimum(g, h, costs, fixed), align(g, h, costs, fixed)
        assert alignment.mapping.items() >= fixed.items()
        assert alignment.cost == price(g, h, alignment.mapping, costs)
        assert abs(alignment.cost - least) <= slack
        assert 0 <= alignment.lower_bound <= least + slack


def test_undirected_graphs_get_the_optimum_and_a_true_bound():
    rng = random.Random(1)
    for _ in range(15):
        g, h = undirected(rng, 5, rng.randint(2, 8)), undirected(rng, rng.randint(4, 5), rng.randint(2, 6))
        alignment = align(g, h)
        assert alignment.lower_bound <= optimum(g, h) == alignment.cost


def test_the_integer_program_finds_the_optimum_without_the_search(monkeypatch):
    monkeypatch.setattr("emg_neo4j.align.solver.search", exact.Best)
    rng, costs = random.Random(2), EditCosts(2, 3)
    for number in range(20):
        g, h = multigraph(rng, rng.randint(3, 5), 8), multigraph(rng, rng.randint(3, 5), 8)
        fixed = {0: 1} if number % 2 else {}
        alignment = align(g, h, costs, fixed, exact=True)
        assert alignment.lower_bound == alignment.cost == optimum(g, h, costs, fixed)
        assert alignment.cost == price(g, h, alignment.mapping, costs)


def test_few_label_graphs_match_the_exact_solver():
    rng = random.Random(3)
    for _ in range(8):
        g, h = multigraph(rng, 10, 14), multigraph(rng, 10, 14)
        found, proven = align(g, h, fixed={0: 0}), align(g, h, fixed={0: 0}, exact=True)
        assert found.lower_bound <= proven.lower_bound == proven.cost == found.cost
        assert found.mapping[0] == proven.mapping[0] == 0


def test_an_exact_search_that_runs_out_of_branches_claims_no_proof(monkeypatch):
    monkeypatch.setattr(exact, "MAX_EXACT_BRANCHES", 0)
    rng = random.Random(4)
    with pytest.raises(LimitError, match="no proof within 0 branches"):
        align(multigraph(rng, 9, 25, labels=1), multigraph(rng, 9, 25, labels=1), exact=True)


def test_a_shuffled_copy_of_an_unlabelled_graph_costs_nothing():
    rng = random.Random(5)
    for size in (12, 20, 30):
        g = undirected(rng, size, 2 * size)
        assert align(g, shuffled(rng, g)).cost == 0


def test_fixed_pairs_are_kept_at_a_price():
    alignment = align(chain("ab"), chain("ab"), fixed={0: 1})
    assert alignment == Alignment({0: 1, 1: 0}, cost=4, lower_bound=4)


def test_equal_labels_win_a_tie_even_against_affinity():
    # Turning the edge round costs 2, and so does relabelling both nodes.
    g, h = LabeledGraph("ab", [(0, 1, "x")]), LabeledGraph("ba", [(0, 1, "x")])
    assert align(g, h).mapping == align(g, h, affinity=np.eye(2)).mapping == {0: 1, 1: 0}


def test_equal_labels_are_paired_when_nodes_are_free():
    assert align(LabeledGraph("abc"), LabeledGraph("cab"), EditCosts(0, 1)).mapping == {0: 1, 1: 2, 2: 0}


@pytest.mark.parametrize("similar", [1, 2])
def test_affinity_picks_among_mappings_of_equal_cost(similar):
    longer, shorter = chain("axyb", "pqr"), chain("azb", "pr")
    affinity = np.zeros((4, 3))
    affinity[similar, 1] = 0.2
    assert align(longer, shorter, affinity=affinity).mapping == {0: 0, similar: 1, 3: 2}
    assert align(shorter, longer, affinity=affinity.T).mapping == {0: 0, 1: similar, 2: 3}


def test_affinity_never_buys_a_dearer_mapping():
    rng = random.Random(6)
    for _ in range(15):
        g, h = multigraph(rng, 4, 6), multigraph(rng, 5, 6)
        affinity = [[rng.random() for _ in h.nodes] for _ in g.nodes]
        assert align(g, h, affinity=affinity).cost == optimum(g, h)


def test_a_thousand_steps_after_the_same_observation_cost_no_more_than_the_edits_made():
    actions = list(range(1000))
    edited = [f"other {action}" if action % 50 == 7 else action for action in actions if action % 100 != 40]
    g, h = chain(actions), shuffled(random.Random(7), chain(edited))
    alignment = align(g, h)
    # 20 relabels, and 10 nodes that each take two edges with them and need one to close the gap.
    assert alignment.lower_bound <= alignment.cost == price(g, h, alignment.mapping) <= 20 + 10 * 4


def test_a_hub_with_hundreds_of_refusals_is_proven():
    def hub(actions):
        return LabeledGraph(["hub", *actions], [(0, i + 1, "no") for i in range(len(actions))])

    alignment = align(hub(range(600)), hub(range(100, 650)))
    assert alignment.cost == alignment.lower_bound == 50 + 50 * 2  # 50 relabels, and 50 leaves with edges


def test_the_result_is_the_same_in_every_process():
    rng = random.Random(8)
    g, h = (
        LabeledGraph([f"n{x}" for x in graph.nodes], [(u, v, f"e{x}") for u, v, x in graph.edges])
        for graph in (multigraph(rng, 14, 35), multigraph(rng, 12, 35))
    )
    script = "import pickle, sys; align, g, h = pickle.load(sys.stdin.buffer); print(align(g, h))"
    printed = subprocess.run(
        [sys.executable, "-c", script],
        input=pickle.dumps((align, g, h)),
        env=os.environ | {"PYTHONHASHSEED": "12345"},
        capture_output=True,
        check=True,
    )
    assert printed.stdout.decode().strip() == str(align(g, h))
