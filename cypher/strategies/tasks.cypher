// Each task's runs with their paths, the successes that it may borrow if it has none, and what it has said so far.
UNWIND $ids AS id
MATCH (task:Emg {key: $scope + 'task/' + id})
RETURN id, coalesce(task.paths, []) AS paths,
  COLLECT {
    MATCH (task)<-[:ATTEMPTS]-(run:Emg)
    RETURN run {.id, success: CASE WHEN run.retired THEN null ELSE run.success END,
                took: head([(run)-[:TOOK]->(path) | path.id])} ORDER BY run.id
  } AS runs,
  COLLECT {
    MATCH (task)-[link:SIMILAR_TO]->(other:Emg)
    WHERE task.exemplar IS NULL AND other.exemplar IS NOT NULL AND link.score >= $similarity
    WITH link, other ORDER BY link.score DESC, other.id LIMIT $borrowed
    MATCH (run:Emg {key: $scope + 'run/' + other.exemplar})
    RETURN run {.id, took: head([(run)-[:TOOK]->(path) | path.id])} ORDER BY run.id
  } AS borrowed,
  [(task)-[follows:FOLLOWS]->(path) | [path.id, follows.prior]] AS follows,
  [(task)-[vote:VOTES]->(move) | [move.machine, move.after, move.then, vote.side, vote.instead, vote.run]] AS votes
