// Store what each task's successes have in common, and the one that similar tasks may borrow. Returns what changed.
UNWIND $tasks AS row
MATCH (task:Emg {key: $scope + 'task/' + row.id})
WHERE coalesce(task.outline, []) <> row.outline OR coalesce(task.exemplar, '') <> coalesce(row.exemplar, '')
SET task.outline = CASE WHEN row.outline <> [] THEN row.outline END, task.exemplar = row.exemplar
RETURN row.id AS id
