// Leave each task as ingest made it.
UNWIND $ids AS id
MATCH (task:Emg {key: $scope + 'task/' + id})
WITH task, task {.key, .id, .namespace, .scope, .task_id, .alias, .text, .long} AS kept
SET task = kept
WITH task
MATCH (task)-[link:SIMILAR_TO]->(:Emg)
DELETE link
