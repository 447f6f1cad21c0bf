// What does a correction look like? One short one, with its failed run, its successful run and its key edits.
MATCH (correction:Emg:Correction {namespace: $namespace})
WITH correction ORDER BY correction.speculative, correction.advice IS NULL, correction.cost, correction.id LIMIT 1
MATCH runs = (correction)-[:FIXES|LEARNS_FROM]->(run:Run)
MATCH start = (run)-[:HAS_ACTION]->(:Action {index: 0})
RETURN runs, start,
       COLLECT { MATCH (run)-[:HAS_ACTION]->(action) MATCH step = (action)-[:NEXT]->() RETURN step } AS steps,
       COLLECT { MATCH edit = (correction)-[:HAS_EDIT]->(key:Edit WHERE key.rank > 0)-[:TARGETS]->() RETURN edit } AS edits
