// Each task's outline and workflow, and the outlines of its most similar tasks that have a success, closest first.
UNWIND $ids AS id
MATCH (task:Emg {key: $scope + 'task/' + id})
RETURN id, task.text AS text, coalesce(task.outline, []) AS outline, task.heard AS heard, COLLECT {
  MATCH (task)-[link:SIMILAR_TO]->(other:Emg) WHERE other.exemplar IS NOT NULL
  RETURN other {.exemplar, .text, outline: coalesce(other.outline, []), score: link.score} AS near
  ORDER BY link.score DESC, other.id
} AS similar, [(task)-[:SHARES]->(workflow) | workflow.id][0] AS workflow
