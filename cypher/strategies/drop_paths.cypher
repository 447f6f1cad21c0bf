// Delete those of these paths that no run took and no task follows.
UNWIND $ids AS id
MATCH (path:Emg {key: $scope + 'path/' + id})
WHERE NOT EXISTS { (path)<-[:TOOK]-() } AND NOT EXISTS { (path)<-[:FOLLOWS]-() }
DETACH DELETE path
