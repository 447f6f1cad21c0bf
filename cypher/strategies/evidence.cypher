// All that induction works from, and what it made last time. None of it grows with the number of runs.
UNWIND ['move', 'lesson', 'strategy', 'reply'] AS kind
RETURN kind, COLLECT {
  MATCH (node:Emg) WHERE node.key STARTS WITH $scope + kind + '/' AND NOT node:Candidate
  RETURN properties(node) ORDER BY node.key
} AS nodes
