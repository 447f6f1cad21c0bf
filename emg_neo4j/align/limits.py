"""How large a pair of graphs may be. Any edge can stand in for any other, so work grows with the pairs."""

MAX_NODES = 2_000  # in each graph
MAX_EDGES = 4_000  # in each graph
MAX_EDGE_PAIRS = 9_000_000  # edges of g times edges of h
MAX_EXACT_PAIRS = 20_000  # node pairs plus edge pairs, with exact=True
MAX_EXACT_BRANCHES = 50_000  # subproblems that the integer program may open
