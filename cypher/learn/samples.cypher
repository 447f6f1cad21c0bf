// The evidence that a topic's lessons are drawn from: the runs with the lowest ids. Ids are hashes, so this is
// a fair sample that does not depend on the order of arrival, and that a new run seldom enters in a large store.
UNWIND $ids AS id
MATCH (topic:Emg {key: $scope + 'topic/' + id})
RETURN id, topic.name AS name,
  COLLECT {
    MATCH (topic)<-[uses:USES]-(run) WHERE uses.success RETURN run.id ORDER BY run.id LIMIT $per_outcome
  } AS successful,
  COLLECT {
    MATCH (topic)<-[uses:USES]-(run) WHERE NOT uses.success RETURN run.id ORDER BY run.id LIMIT $per_outcome
  } AS failed,
  COLLECT {
    MATCH (topic)<-[:ABOUT]-(lesson:Emg)
    RETURN lesson {.id, runs: COLLECT {
      MATCH (lesson)-[evidence:EVIDENCE]->(run) WHERE evidence.steps IS NOT NULL
      RETURN run.id ORDER BY run.id LIMIT $per_lesson
    }}
  } AS lessons
