// Store what tasks are searched by, and announce it to the clients that keep it in memory.
UNWIND $tasks AS row
MATCH (task:Emg {key: $scope + 'task/' + row.id})
SET task += row, task.feed = $scope + 'vectors', task.revision = $revision
