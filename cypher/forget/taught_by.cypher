// The failed runs whose corrections learn from any of these runs.
UNWIND $ids AS id
MATCH (run:Emg {key: $scope + 'run/' + id})
MATCH (run)<-[:LEARNS_FROM]-(correction:Emg)
MATCH (correction)-[:FIXES]->(failed:Emg)
RETURN failed.id AS id, failed.task AS task
