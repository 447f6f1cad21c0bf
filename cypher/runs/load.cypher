// These runs, whole.
UNWIND $ids AS id
MATCH (run:Emg {key: $scope + 'run/' + id})
RETURN run {.id, .task, .record, .origin, .success, .reward} AS run
