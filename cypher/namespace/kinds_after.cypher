// The first key after $after. Skipping from kind to kind lists the kinds of node that the namespace holds.
MATCH (node:Emg) WHERE node.key > $scope + $after AND node.key < $scope + '~'
RETURN substring(node.key, size($scope)) AS key ORDER BY node.key LIMIT 1
