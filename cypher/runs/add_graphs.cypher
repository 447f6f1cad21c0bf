// Create the action decision graph of each run. Rows are lists, which travel and unpack faster than maps.
UNWIND $graphs AS graph
MATCH (run:Emg {key: $scope + 'run/' + graph.run})
CALL (run, graph) {
  UNWIND range(0, size(graph.nodes) - 1) AS index
  WITH index, graph.nodes[index] AS row
  CREATE (run)-[:HAS_ACTION]->(action:Emg:Action {
    namespace: $namespace, index: index, label: row[0], text: row[1], type: row[2],
    target: row[3], destination: row[4], tool: row[5], arguments: row[6]
  })
  RETURN collect(action) AS actions
}
UNWIND graph.edges AS row
WITH row, actions[row[0]] AS source, actions[row[1]] AS target
CREATE (source)-[:NEXT {label: row[2], observation: row[3], valid: row[4], steps: row[5]}]->(target)
