// What does a correction look like? A short one, with its two runs, its key edits, and the actions around them.
MATCH (correction:Emg:Correction {namespace: $namespace})
WHERE EXISTS { (correction)-[:HAS_EDIT]->(key WHERE key.rank > 0) }
WITH correction ORDER BY correction.speculative, correction.advice IS NULL, correction.cost, correction.id LIMIT 1
MATCH edit = (correction)-[:HAS_EDIT]->(key WHERE key.rank > 0)-[:TARGETS]->(target)
MATCH (target)-[:NEXT*0..2]-(near)
WITH correction, collect(DISTINCT edit) AS edits, collect(DISTINCT near.label) AS nearby
MATCH runs = (correction)-[:FIXES|LEARNS_FROM]->(run)
// Browser first sets nodes on a circle in the order given, so this order keeps each run's chain untangled.
RETURN COLLECT {
  MATCH (run)-[has:HAS_ACTION]->(action WHERE action.label IN nearby)
  RETURN [action, has, [(action)-[next:NEXT]->(other WHERE other.label IN nearby) | next]] ORDER BY action.index
} AS steps, runs, CASE WHEN run.success THEN edits END AS edits
ORDER BY run.success
