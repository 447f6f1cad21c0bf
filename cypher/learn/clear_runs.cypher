// Remove what was learned from these runs. Returns the topics whose sample of evidence they were part of.
UNWIND $ids AS id
MATCH (run:Emg {key: $scope + 'run/' + id})
REMOVE run.studied
WITH run
CALL (run) {
  MATCH (run)<-[:FIXES]-(correction:Emg)
  CALL (correction) {
    MATCH (correction)-[:HAS_EDIT|KEEPS]->(part:Emg)
    DETACH DELETE part
  }
  DETACH DELETE correction
}
CALL (run) {
  MATCH (run)<-[evidence:EVIDENCE]-(lesson:Emg)
  DELETE evidence
  SET lesson.support = lesson.support - 1
  RETURN collect(CASE WHEN run.id <= lesson.cutoff THEN lesson.about END) AS through_lessons
}
CALL (run) {
  MATCH (run)-[uses:USES]->(topic:Emg)
  WITH uses, topic, CASE WHEN uses.success THEN topic.successful_cutoff ELSE topic.failed_cutoff END AS cutoff
  DELETE uses
  RETURN collect(CASE WHEN run.id <= cutoff THEN topic.id END) AS through_topics
}
UNWIND through_lessons + through_topics AS topic
RETURN DISTINCT topic
