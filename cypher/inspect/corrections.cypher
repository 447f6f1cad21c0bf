// The runs of up to $limit corrections, or of the one called $only, with more runs of the task as evidence.
MATCH (correction:Emg) WHERE correction.key STARTS WITH $scope + 'correction/' + coalesce($only, '')
WITH correction ORDER BY correction.speculative, correction.id LIMIT $limit
MATCH (correction)-[:FIXES]->(failed:Emg)
MATCH (failed)-[:ATTEMPTS]->(task:Emg)
RETURN failed.id AS failed, correction.successful AS successful, correction.exact IS NOT NULL AS exact, COLLECT {
  MATCH (task)<-[:ATTEMPTS]-(run:Emg) WHERE run.success IS NOT NULL AND run.retired IS NULL
  RETURN run.id ORDER BY run.id LIMIT $others
} AS others
ORDER BY correction.speculative, task.text, correction.id
