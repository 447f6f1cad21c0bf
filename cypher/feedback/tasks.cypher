// The tasks that a guidance id names by the start of their ids.
UNWIND $tasks AS pair
MATCH (task:Emg) WHERE task.key STARTS WITH $scope + 'task/' + pair[0]
RETURN task.id AS id, pair[1] AS score
