// The first $limit successful runs of each task.
UNWIND $ids AS id
MATCH (task:Emg {key: $scope + 'task/' + id})
RETURN id, COLLECT {
  MATCH (task)<-[:ATTEMPTS]-(run:Emg) WHERE run.success AND run.retired IS NULL
  WITH run ORDER BY run.id LIMIT $limit
  RETURN run {.id, .task, .record, .origin, .success, .reward}
} AS successes
