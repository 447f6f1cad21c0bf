// Change some properties of nodes of one kind. A null removes one.
UNWIND $nodes AS row
MATCH (node:Emg {key: $scope + $kind + '/' + row.id})
SET node += row
