// Queue tasks to be linked afresh, except those that are still waiting for their first links.
UNWIND $linked AS id
MATCH (todo:Emg {key: $scope + 'todo/relink/' + id})
DELETE todo
WITH count(*) AS cleared
UNWIND $ids AS id
OPTIONAL MATCH (waiting:Emg {key: $scope + 'todo/link/' + id})
WITH id WHERE waiting IS NULL
MERGE (todo:Emg {key: $scope + 'todo/relink/' + id})
SET todo:Todo, todo.id = id, todo.queued = $revision, todo.namespace = $namespace
