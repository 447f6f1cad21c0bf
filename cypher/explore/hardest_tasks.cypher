// Which tasks fail most? One that was never solved is shown with the most similar task that was.
MATCH (task:Emg:Task {namespace: $namespace})<-[:ATTEMPTS]-(run WHERE run.success IS NOT NULL AND run.retired IS NULL)
WITH task, count(CASE WHEN NOT run.success THEN 1 END) AS failed, count(CASE WHEN run.success THEN 1 END) AS successful
WHERE failed > 0
WITH task, failed, successful ORDER BY failed - successful DESC, failed DESC, task.text LIMIT 25
RETURN task.id AS id, left(task.text, 120) AS task, failed, successful, COLLECT {
  MATCH (task)-[link:SIMILAR_TO]->(other) WHERE successful = 0 AND EXISTS { (other)<-[:ATTEMPTS]-(:Successful) }
  RETURN left(other.text, 120) ORDER BY link.score DESC, other.id
}[0] AS nearest_solved
