// The text of each task, whether it is embedded, and whether it has a run that is evidence.
UNWIND $ids AS id
MATCH (task:Emg {key: $scope + 'task/' + id})
RETURN id, task.text AS text, task.embedding IS NOT NULL AS embedded,
       EXISTS { (task)<-[:ATTEMPTS]-(run:Emg) WHERE run.success IS NOT NULL AND run.retired IS NULL } AS teaches
