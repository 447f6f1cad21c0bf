// The nodes of one kind that have these ids.
UNWIND $ids AS id
MATCH (node:Emg {key: $scope + $kind + '/' + id})
RETURN properties(node) AS node
