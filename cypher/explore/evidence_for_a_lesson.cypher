// What supports this lesson? Up to four runs for it and four against, with their tasks and the edits that show it.
WITH '' AS wanted // the start of a lesson's id
MATCH (lesson:Emg:Lesson {namespace: $namespace}) WHERE lesson.id STARTS WITH wanted
WITH lesson ORDER BY lesson.kind = 'habit', lesson.support DESC, lesson.id LIMIT 1
UNWIND ['EVIDENCE', 'CONTRADICTED_BY'] AS side
CALL (lesson, side) {
  MATCH evidence = (lesson)-[link WHERE type(link) = side]->(run:Run)-[:ATTEMPTS]->()
  RETURN evidence, run ORDER BY run.id LIMIT 4
}
RETURN evidence, [edit = (lesson)-[:EVIDENCE]->(:Edit)<-[:HAS_EDIT]-()-[:FIXES]->(run) | edit] AS edits
