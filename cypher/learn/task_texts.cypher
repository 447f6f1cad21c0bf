// The text of each task.
UNWIND $ids AS id
MATCH (task:Emg {key: $scope + 'task/' + id})
RETURN id, task.text AS text, task.embedding IS NOT NULL AS embedded
