// A page of the namespace's nodes of one kind, in the order of their ids.
MATCH (node:Emg) WHERE node.key > $scope + $kind + '/' + $after AND node.key < $scope + $kind + '0'
WITH node ORDER BY node.key LIMIT $limit
RETURN properties(node) AS node
