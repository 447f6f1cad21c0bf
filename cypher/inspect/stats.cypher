// How much the namespace holds.
CALL () {
  MATCH (run:Emg) WHERE run.key STARTS WITH $scope + 'run/'
  RETURN count(run) AS runs, count(CASE WHEN run.success THEN 1 END) AS successful,
         count(CASE WHEN NOT run.success THEN 1 END) AS failed, count(run) - count(run.success) AS pending,
         count(run.retired) AS retired, sum(run.length) AS steps
}
// What is left to learn is the longest queue: new tasks, or what an interrupted learn had not reached.
CALL () {
  MATCH (todo:Emg) WHERE todo.key STARTS WITH $scope + 'todo/'
  WITH split(substring(todo.key, size($scope)), '/')[1] AS stage, count(*) AS queued
  RETURN coalesce(max(queued), 0) AS unlearned
}
WITH *, [kind IN ['task', 'correction', 'workflow', 'lesson', 'path', 'strategy', 'feedback', 'override', 'forgotten'] |
         COUNT { MATCH (node:Emg) WHERE node.key STARTS WITH $scope + kind + '/' AND NOT node:Candidate }] AS counts
RETURN runs, successful, failed, pending, retired, steps, counts[0] AS tasks, counts[1] AS corrections,
       counts[2] AS workflows, counts[3] AS lessons, counts[4] AS paths, counts[5] AS strategies,
       counts[6] AS feedback, counts[7] AS overrides, counts[8] AS forgotten, unlearned
