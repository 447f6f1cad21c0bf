// Those of these tasks that have no run left.
UNWIND $ids AS id
MATCH (task:Emg {key: $scope + 'task/' + id})
WHERE NOT EXISTS { (task)<-[:ATTEMPTS]-(:Emg) }
RETURN id
