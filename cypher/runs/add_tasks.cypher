// Create the tasks that are new. Of two spellings of one task the first in order stays, whichever came first,
// unless $overwrite is true.
UNWIND $tasks AS row
MERGE (task:Emg {key: $scope + 'task/' + row.id})
  ON CREATE SET task:Task:EmgTask, task.id = row.id, task.task_id = row.task_id, task.alias = row.alias,
                task.namespace = $namespace, task.scope = left($scope, 24)
WITH task, row WHERE $overwrite OR task.text IS NULL OR row.text < task.text
SET task.text = row.text, task.long = row.long
RETURN row.id AS id, row.long AS long, task.embedding IS NOT NULL AS embedded
