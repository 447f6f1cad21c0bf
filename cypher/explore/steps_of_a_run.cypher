// What did this run do? Its steps in order, read back from its graph.
WITH '' AS wanted // the start of a run's id, or the id that its log gave it
MATCH (run:Emg:Run {namespace: $namespace}) WHERE run.id STARTS WITH wanted OR run.run_id = wanted
WITH run ORDER BY run.success, run.id LIMIT 1
MATCH (run)-[:HAS_ACTION]->()-[next:NEXT]->(action)
UNWIND next.steps AS index
RETURN run.id AS run, index + 1 AS step, left(next.observation, 120) AS observation, action.text AS action,
       NOT next.valid AS refused
ORDER BY step
