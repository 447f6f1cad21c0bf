// The action decision graphs of these runs, in the rows that runs/add_graphs takes.
UNWIND $ids AS id
MATCH (run:Emg {key: $scope + 'run/' + id})
CALL (run) {
  MATCH (run)-[:HAS_ACTION]->(a:Emg)
  WITH a ORDER BY a.index
  RETURN collect([a.label, a.text, a.type, a.target, a.destination, a.tool, a.arguments]) AS nodes
}
CALL (run) {
  MATCH (run)-[:HAS_ACTION]->(source:Emg)
  MATCH (source)-[next:NEXT]->(target:Emg)
  WITH source, next, target ORDER BY next.steps[0]
  RETURN collect([source.index, target.index, next.label, next.observation, next.valid, next.steps]) AS edges
}
RETURN id AS run, nodes, edges
