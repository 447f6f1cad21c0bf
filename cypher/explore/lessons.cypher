// What has been learned? Each lesson, the runs for and against it, and what a person has said of it.
MATCH (lesson:Emg:Lesson {namespace: $namespace})
OPTIONAL MATCH (override:Emg {key: replace(lesson.key, '/lesson/', '/override/')})
RETURN lesson.id AS id, coalesce(override.text, lesson.text) AS lesson, coalesce(override.status, 'new') AS status,
       COUNT { (lesson)-[:EVIDENCE]->(:Run) } AS supporting, COUNT { (lesson)-[:CONTRADICTED_BY]->() } AS contradicting,
       round(lesson.confidence, 2) AS confidence
ORDER BY supporting DESC, id LIMIT 100
