// Create runs. Each keeps its whole record, from which all else can be rebuilt.
UNWIND $runs AS row
MATCH (task:Emg {key: $scope + 'task/' + row.task})
CREATE (run:Emg:Run {key: $scope + 'run/' + row.properties.id, namespace: $namespace})-[:ATTEMPTS]->(task)
SET run += row.properties, run:$(row.label)
