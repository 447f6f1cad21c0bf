// The first few nodes whose keys start with $prefix.
MATCH (node:Emg) WHERE node.key STARTS WITH $scope + $prefix AND NOT node:Candidate
RETURN node.id AS id LIMIT 5
