// Rewrite a topic's lessons. One that does not hold stays a Candidate, so that later evidence adds to what it has.
UNWIND $topics AS row
MATCH (topic:Emg {key: $scope + 'topic/' + row.id})
SET topic.successful_cutoff = row.successful_cutoff, topic.failed_cutoff = row.failed_cutoff
WITH topic, row
CALL (row) {
  UNWIND row.lessons AS item
  MATCH (lesson:Emg {key: $scope + 'lesson/' + item.id})
  CALL (lesson) {
    MATCH (lesson)-[old:CONTRADICTED_BY]->(:Emg)
    DELETE old
  }
  WITH lesson, item, lesson {.key, .id, .about, .namespace, .support} AS kept
  REMOVE lesson:Lesson:Candidate
  SET lesson = item.properties, lesson += kept, lesson:$(item.label)
  WITH lesson, item
  CALL (lesson, item) {
    UNWIND item.contradicting AS id
    MATCH (run:Emg {key: $scope + 'run/' + id})
    CREATE (lesson)-[:CONTRADICTED_BY]->(run)
  }
  WITH lesson WHERE lesson.support = 0
  DETACH DELETE lesson
}
WITH topic WHERE NOT EXISTS { (topic)<-[:USES]-() }
DETACH DELETE topic
