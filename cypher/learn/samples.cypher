// The evidence that a topic's lessons are drawn from: the runs with the lowest ids. Ids are hashes, so this is
// a fair sample that does not depend on the order of arrival, and that a new run seldom enters in a large store.
UNWIND $ids AS id
MATCH (topic:Emg {key: $scope + 'topic/' + id})
CALL (topic) {
  UNWIND [true, false] AS success
  WITH topic, success, CASE WHEN success THEN topic.successful_cutoff ELSE topic.failed_cutoff END AS cutoff
  // Most runs use a topic whose cutoff is low, and its sample is found sooner among the namespace's first runs.
  CALL (topic, success, cutoff) {
    WITH $scope + 'run/' AS start WHERE cutoff < $low
    MATCH (run:Emg) WHERE start < run.key <= start + cutoff
    WITH run, [(run)-[uses:USES]->(used) WHERE uses.success = success | used] AS topics WHERE topic IN topics
    WITH run.id AS run ORDER BY run LIMIT $per_outcome
    RETURN collect(run) AS first
  }
  RETURN collect(CASE WHEN size(first) = $per_outcome THEN first ELSE COLLECT {
    MATCH (topic)<-[uses:USES]-(run) WHERE uses.success = success RETURN run.id ORDER BY run.id LIMIT $per_outcome
  } END) AS samples
}
RETURN id, topic.name AS name, samples[0] AS successful, samples[1] AS failed,
  COLLECT {
    MATCH (topic)<-[:ABOUT]-(lesson:Emg)
    RETURN lesson {.id, runs: COLLECT {
      MATCH (lesson)-[evidence:EVIDENCE]->(run) WHERE evidence.steps IS NOT NULL
      RETURN run.id ORDER BY run.id LIMIT $per_lesson
    }}
  } AS lessons
