// The first $limit tasks that are long enough to hold a harness's template.
MATCH (task:Emg) WHERE task.key STARTS WITH $scope + 'task/' AND task.long
WITH task ORDER BY task.key LIMIT $limit
RETURN task.id AS id, CASE WHEN $texts THEN task.text END AS text
