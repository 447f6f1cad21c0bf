// Replace the paths that each task follows, and its votes on moves. A new relationship starts with what was trained.
// The task lists all its paths, because a forgotten run takes its TOOK with it.
UNWIND $tasks AS row
MATCH (task:Emg {key: $scope + 'task/' + row.id})
SET task.paths = row.paths
WITH task, row
CALL (task) {
  MATCH (task)-[old:FOLLOWS|VOTES]->()
  DELETE old
}
CALL (task, row) {
  UNWIND row.follows AS pair
  MATCH (path:Emg {key: $scope + 'path/' + pair[0]})
  OPTIONAL MATCH (trained:Emg {key: $scope + 'weight/' + row.id + '-' + pair[0]})
  CREATE (task)-[:FOLLOWS {prior: pair[1], weight: pair[1] + coalesce(trained.value, 0.0)}]->(path)
}
CALL (task, row) {
  UNWIND row.votes AS vote
  MATCH (move:Emg {key: $scope + 'move/' + vote[0]})
  CREATE (task)-[:VOTES {side: vote[1], instead: vote[2], run: vote[3]}]->(move)
}
