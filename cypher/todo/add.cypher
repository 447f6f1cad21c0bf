// Queue work for one stage of learning. It commits with the change that calls for it, so a crash loses none.
UNWIND $ids AS id
MERGE (todo:Emg {key: $scope + 'todo/' + $stage + '/' + id})
SET todo:Todo, todo.id = id, todo.queued = $revision, todo.namespace = $namespace
