// What these runs found on one topic.
UNWIND $ids AS id
MATCH (run:Emg {key: $scope + 'run/' + id})
CALL (run) {
  MATCH (run)<-[evidence:EVIDENCE]-(lesson) WHERE lesson.about = $topic
  RETURN lesson, evidence
}
RETURN id AS run, lesson.id AS lesson, properties(evidence) AS properties
