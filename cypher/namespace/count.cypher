// How many nodes have keys that start with $prefix.
MATCH (node:Emg) WHERE node.key STARTS WITH $scope + $prefix
RETURN count(node) AS count
