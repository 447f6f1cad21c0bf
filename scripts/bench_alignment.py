"""Score the aligner and its peers against proven optima, on one core.

    python scripts/bench_alignment.py --data DATA/alignment

Each line of each JSONL file there holds `source`, `target` and `optimum`. Every mapping is priced by
`edit_cost` below, whatever its aligner claims. Times are processor time, after one warm-up pair.
"""

import argparse
import json
import os
import time
from collections import Counter
from itertools import product
from pathlib import Path
from statistics import mean

# Before numpy loads, or its threads would be charged to whichever aligner is running.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import networkx as nx
import numpy as np
import ot
from scipy.optimize import Bounds, LinearConstraint, linear_sum_assignment, milp
from scipy.sparse import csr_array

from emg_neo4j.align import LabeledGraph, align


def edit_cost(g, h, mapping):
    """The number of node and edge edits that the mapping implies."""
    nodes = len(g.nodes) + len(h.nodes) - sum(1 + (g.nodes[u] == h.nodes[x]) for u, x in mapping.items())
    moved = [(mapping.get(u), mapping.get(v), label) for u, v, label in g.edges]
    paired = Counter(edge[:2] for edge in moved) & Counter(edge[:2] for edge in h.edges)
    equal = Counter(moved) & Counter(h.edges)
    return nodes + len(g.edges) + len(h.edges) - paired.total() - equal.total()


def ours(g, h):
    alignment = align(g, h)
    return edit_cost(g, h, alignment.mapping), alignment.lower_bound


def stock_fgw(g, h):
    """POT's solver with its defaults, on label distances and adjacency, rounded by linear assignment."""
    size = max(len(g.nodes), len(h.nodes))
    distances = np.ones((size, size))
    distances[: len(g.nodes), : len(h.nodes)] = np.not_equal.outer(g.nodes, h.nodes)
    adjacency = np.zeros((2, size, size))
    for side, graph in enumerate((g, h)):
        for u, v, _ in graph.edges:
            adjacency[side, u, v] += 1
    plan = ot.gromov.fused_gromov_wasserstein(distances, *adjacency, symmetric=False)
    pairs = zip(*linear_sum_assignment(plan, maximize=True), strict=True)
    return edit_cost(g, h, {u: x for u, x in pairs if u < len(g.nodes) and x < len(h.nodes)}), 0


def networkx_search(g, h, seconds):
    """The search behind `optimize_graph_edit_distance`, in the only form that has a timeout."""
    graphs = nx.MultiDiGraph(), nx.MultiDiGraph()
    for built, graph in zip(graphs, (g, h), strict=True):
        built.add_nodes_from((node, {"label": label}) for node, label in enumerate(graph.nodes))
        built.add_edges_from((u, v, {"label": label}) for u, v, label in graph.edges)
    mapping = {}
    for pairs, _, _ in nx.optimize_edit_paths(*graphs, dict.__eq__, dict.__eq__, timeout=seconds):
        mapping = {u: x for u, x in pairs if u is not None and x is not None}
    return edit_cost(g, h, mapping), 0


def integer_program(g, h):
    """A variable for each pair of nodes and of edges. An edge has one partner, whose ends are its ends'."""
    n, m = len(g.nodes), len(h.nodes)
    savings = [1 + (a == b) for a, b in product(g.nodes, h.nodes)]
    rows, entries = {}, []
    for u, x in product(range(n), range(m)):
        entries += [(rows.setdefault(key, len(rows)), u * m + x, 1) for key in (("g", u), ("h", x))]
    for (a, (u, v, label)), (b, (x, y, other)) in product(enumerate(g.edges), enumerate(h.edges)):
        if (u == v) != (x == y):
            continue
        for key in (0, a, u * m + x), (1, a, v * m + y), (2, b, u * m + x), (3, b, v * m + y):
            if key not in rows:
                entries.append((rows.setdefault(key, len(rows)), key[2], -1))
            entries.append((rows[key], len(savings), 1))
        savings.append(1 + (label == other))
    row, column, value = zip(*entries, strict=True)
    result = milp(
        -np.array(savings, float),
        constraints=LinearConstraint(csr_array((value, (row, column))), ub=np.arange(len(rows)) < n + m),
        integrality=np.arange(len(savings)) < n * m,
        bounds=Bounds(0, 1),
    )
    cost = edit_cost(g, h, dict(np.argwhere(result.x[: n * m].reshape(n, m) > 0.5).tolist()))
    return cost, cost


def measure(aligner, pairs):
    aligner(*pairs[0][:2])
    start = time.process_time()
    results = [aligner(g, h) for g, h, _ in pairs]
    seconds = time.process_time() - start
    scored = [(cost, bound, optimum) for (cost, bound), (_, _, optimum) in zip(results, pairs, strict=True)]
    return (
        f"{mean(cost == optimum for cost, _, optimum in scored):.1%}",
        f"{mean((cost - optimum) / max(optimum, 1) for cost, _, optimum in scored):.2%}",
        f"{mean(cost == bound for cost, bound, _ in scored):.1%}",
        str(sum(bound > optimum for _, bound, optimum in scored)),
        f"{1000 * seconds / len(pairs):.2f}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="a folder of JSONL files of graph pairs")
    parser.add_argument("--networkx-seconds", type=float, default=0.25, help="for each pair; 0 leaves it out")
    arguments = parser.parse_args()
    files = sorted(arguments.data.glob("*.jsonl"))
    if not files:
        parser.error(f"{arguments.data} holds no .jsonl file")
    aligners = {"emg_neo4j.align": ours, "POT's stock FGW": stock_fgw, "Integer program": integer_program}
    if seconds := arguments.networkx_seconds:
        aligners[f"networkx, {seconds} s limit"] = lambda g, h: networkx_search(g, h, seconds)

    print("| Pairs | Aligner | Optimal | Mean excess | Proven | False bounds | ms a pair |")
    print("|---" * 7 + "|")
    for file in files:
        records = map(json.loads, file.read_text(encoding="utf-8").splitlines())
        pairs = [(LabeledGraph(**r["source"]), LabeledGraph(**r["target"]), r["optimum"]) for r in records]
        for name, aligner in aligners.items():
            cells = f"{file.stem} ({len(pairs)})", name, *measure(aligner, pairs)
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
