// Each task with its runs in the order of their ids. A pending or retired run is no evidence.
UNWIND $ids AS id
MATCH (task:Emg {key: $scope + 'task/' + id})
CALL (task) {
  MATCH (task)<-[:ATTEMPTS]-(run:Emg)
  WITH run ORDER BY run.id
  RETURN collect(run {.id, .studied, success: CASE WHEN run.retired THEN null ELSE run.success END}) AS runs
}
RETURN id, runs
