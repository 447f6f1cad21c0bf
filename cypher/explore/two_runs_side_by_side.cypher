// Where do a failed and a successful run part? Both whole graphs, with the edits that add, delete or change an action.
WITH '' AS wanted // the start of a failed run's id
MATCH (correction:Emg:Correction {namespace: $namespace}) WHERE correction.failed STARTS WITH wanted
WITH correction ORDER BY correction.speculative, correction.cost, correction.id LIMIT 1
RETURN correction, COLLECT {
  MATCH (correction)-[:FIXES|LEARNS_FROM]->()-[:HAS_ACTION]->(action)
  MATCH step = (action)-[:NEXT]->()
  RETURN step
} AS steps,
[edit = (correction)-[:HAS_EDIT]->(each WHERE each.kind ENDS WITH 'node')-[:TARGETS]->() | edit] AS edits
