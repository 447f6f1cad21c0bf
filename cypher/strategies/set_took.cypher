// Give each run its path, or none if it is no longer evidence.
UNWIND $runs AS pair
MATCH (run:Emg {key: $scope + 'run/' + pair[0]})
CALL (run) {
  MATCH (run)-[old:TOOK]->()
  DELETE old
}
WITH run, pair WHERE pair[1] IS NOT NULL
MATCH (path:Emg {key: $scope + 'path/' + pair[1]})
CREATE (run)-[:TOOK]->(path)
