// Delete runs with their graphs, and return their tasks.
UNWIND $ids AS id
MATCH (run:Emg {key: $scope + 'run/' + id})
WITH run, run.task AS task
CALL (run) {
  MATCH (run)-[:HAS_ACTION]->(action:Emg)
  DETACH DELETE action
}
DETACH DELETE run
RETURN DISTINCT task
