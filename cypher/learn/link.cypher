// Link each task to the best of the tasks in its row and, unless the row replaces them, of those that it has.
// Its cutoff is the score that another task then needs to be among them.
UNWIND $tasks AS row
MATCH (task:Emg {key: $scope + 'task/' + row.id})
WITH task, row, COLLECT {
  MATCH (task)-[link:SIMILAR_TO]->(other:Emg)
  RETURN [other.id, link.score] ORDER BY link.score DESC, other.id
} AS old
WITH task, old, COLLECT {
  UNWIND row.similar + CASE WHEN row.replace THEN [] ELSE old END AS pair
  RETURN DISTINCT pair ORDER BY pair[1] DESC, pair[0] LIMIT $links
} AS new
SET task.cutoff = coalesce(new[$links - 1][1], $least)
WITH task, old, new
CALL (task, new) {
  MATCH (task)-[link:SIMILAR_TO]->(other:Emg) WHERE NOT [other.id, link.score] IN new
  DELETE link
}
CALL (task, old, new) {
  UNWIND [pair IN new WHERE NOT pair IN old] AS pair
  MATCH (other:Emg {key: $scope + 'task/' + pair[0]})
  CREATE (task)-[:SIMILAR_TO {score: pair[1]}]->(other)
}
RETURN task.id AS id, task.cutoff AS cutoff, old <> new AS changed, task.exemplar IS NULL AS borrows
