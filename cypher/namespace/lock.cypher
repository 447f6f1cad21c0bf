// Every write starts here. Writers of one namespace take turns, so they cannot deadlock or lose an update.
MERGE (space:Emg {key: $scope + 'namespace'})
  ON CREATE SET space:Namespace, space += $initial, space.namespace = $namespace
SET space.revision = space.revision + 1
WITH space
MATCH (schema:Emg {key: 'schema'})
RETURN properties(space) AS state, schema.version AS version
