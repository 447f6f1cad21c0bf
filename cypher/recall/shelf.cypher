// The lessons that hold, the strategies, and what people have said of them.
UNWIND ['lesson', 'strategy', 'override'] AS kind
RETURN kind, COLLECT {
  MATCH (node:Emg) WHERE node.key STARTS WITH $scope + kind + '/' AND NOT node:Candidate
  RETURN properties(node) ORDER BY node.key
} AS nodes
