// The text of each task, and the ways in which its runs spell it: the start of their records, as JSON.
UNWIND $ids AS id
MATCH (task:Emg {key: $scope + 'task/' + id})
MATCH (task)<-[:ATTEMPTS]-(run:Emg)
RETURN id, task.text AS text, collect(DISTINCT split(run.record, ',"steps":[')[0] + '}') AS spellings
