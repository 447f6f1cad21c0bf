// Give each task its workflow, or none. Equal workflows are one node, and one that no task shares is deleted.
UNWIND $tasks AS row
MATCH (task:Emg {key: $scope + 'task/' + row.id})
CALL (task, row) {
  MATCH (task)-[shares:SHARES]->(old:Emg)
  DELETE shares
  RETURN collect(old) AS before
}
CALL (task, row) {
  WITH row.workflow AS properties WHERE properties IS NOT NULL
  MERGE (workflow:Emg {key: $scope + 'workflow/' + properties.id})
    ON CREATE SET workflow:Workflow, workflow += properties, workflow.namespace = $namespace
  CREATE (task)-[:SHARES]->(workflow)
}
WITH collect(before) AS lists
UNWIND lists AS before
UNWIND before AS old
WITH DISTINCT old WHERE NOT EXISTS { (old)<-[:SHARES]-() }
DETACH DELETE old
