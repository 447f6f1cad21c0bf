// Write corrections, each with its common subgraph and its edits. Rows name actions by their index in a run's graph.
UNWIND $corrections AS row
MATCH (failed:Emg {key: $scope + 'run/' + row.failed})
MATCH (successful:Emg {key: $scope + 'run/' + row.successful})
WITH row, failed, successful,
     COLLECT { MATCH (failed)-[:HAS_ACTION]->(action:Emg) RETURN action ORDER BY action.index } AS ours,
     COLLECT { MATCH (successful)-[:HAS_ACTION]->(action:Emg) RETURN action ORDER BY action.index } AS theirs
CREATE (correction:Emg:Correction {key: $scope + 'correction/' + row.properties.id, namespace: $namespace}),
       (correction)-[:FIXES]->(failed), (correction)-[:LEARNS_FROM]->(successful),
       (correction)-[:KEEPS]->(common:Emg:CommonSubgraph {namespace: $namespace})
SET correction += row.properties, common += row.common
WITH row, correction, common, ours + theirs AS actions
CALL (row, common, actions) {
  UNWIND row.kept AS index
  WITH actions[index] AS action
  CREATE (common)-[:CONTAINS]->(action)
}
UNWIND row.edits AS part
CREATE (correction)-[:HAS_EDIT]->(edit:Emg:Edit {namespace: $namespace})
SET edit += part[0]
WITH edit, part, actions
UNWIND part[1] AS index
WITH edit, actions[index] AS action
CREATE (edit)-[:TARGETS]->(action)
