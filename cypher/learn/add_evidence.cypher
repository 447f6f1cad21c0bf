// Record each run's topics, and the lessons that it speaks for. Returns the topics whose sample it enters.
// A new lesson is a Candidate until its topic is learned. A cutoff of '~' means that the sample has room.
UNWIND $runs AS row
MATCH (run:Emg {key: $scope + 'run/' + row.id})
SET run.studied = row.studied
WITH run, row
CALL (run, row) {
  UNWIND row.topics AS pair
  MERGE (topic:Emg {key: $scope + 'topic/' + pair[0]})
    ON CREATE SET topic:Topic, topic.id = pair[0], topic.name = pair[1], topic.namespace = $namespace,
                  topic.successful_cutoff = '~', topic.failed_cutoff = '~'
  CREATE (run)-[:USES {success: row.success}]->(topic)
  WITH topic, CASE WHEN row.success THEN topic.successful_cutoff ELSE topic.failed_cutoff END AS cutoff
  RETURN collect(CASE WHEN row.id <= cutoff THEN topic.id END) AS through_topics
}
CALL (run, row) {
  UNWIND row.findings AS finding
  MATCH (topic:Emg {key: $scope + 'topic/' + finding.about})
  MERGE (lesson:Emg {key: $scope + 'lesson/' + finding.lesson})
    ON CREATE SET lesson:Candidate, lesson.id = finding.lesson, lesson.about = finding.about,
                  lesson.namespace = $namespace, lesson.support = 0, lesson.cutoff = '~'
  SET lesson.support = lesson.support + 1
  MERGE (lesson)-[:ABOUT]->(topic)
  CREATE (lesson)-[evidence:EVIDENCE]->(run)
  SET evidence = finding.properties
  WITH lesson, finding
  CALL (run, lesson, finding) {
    UNWIND finding.operations AS operation
    MATCH (run)<-[:FIXES]-(correction:Emg)
    MATCH (correction)-[:HAS_EDIT]->(edit:Emg) WHERE edit.index = operation
    CREATE (lesson)-[:EVIDENCE]->(edit)
  }
  RETURN collect(CASE WHEN row.id <= lesson.cutoff THEN lesson.about END) AS through_lessons
}
UNWIND through_lessons + through_topics AS topic
RETURN DISTINCT topic
