// Give each task its most similar tasks, and return those whose links changed.
UNWIND $tasks AS row
MATCH (task:Emg {key: $scope + 'task/' + row.id})
SET task.cutoff = row.cutoff
WITH task, row, COLLECT {
  MATCH (task)-[link:SIMILAR_TO]->(other:Emg)
  RETURN [other.id, link.score] ORDER BY link.score DESC, other.id
} AS old
WHERE old <> row.similar
CALL (task) {
  MATCH (task)-[link:SIMILAR_TO]->(:Emg)
  DELETE link
}
CALL (task, row) {
  UNWIND row.similar AS pair
  MATCH (other:Emg {key: $scope + 'task/' + pair[0]})
  CREATE (task)-[:SIMILAR_TO {score: pair[1]}]->(other)
}
RETURN row.id AS id, task.exemplar IS NULL AS borrows
