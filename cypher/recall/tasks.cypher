// What these tasks have taught: all that recall needs of them, in one round trip.
UNWIND $ids AS id
MATCH (task:Emg {key: $scope + 'task/' + id})
RETURN collect(task {
  .id, .text, .topics, .tools, .shells, .lessons, .examples, .exemplar,
  linked: EXISTS { (task)-[:SIMILAR_TO]->() },
  workflows: [(task)-[:SHARES]->(workflow:Emg) | workflow {.id, .steps, .tools}],
  corrections: COLLECT {
    UNWIND task.corrections AS best
    MATCH (correction:Emg {key: $scope + 'correction/' + best})
    RETURN correction {.id, .advice, .tools, .lessons, .speculative, .failed, .successful}
  },
  routes: COLLECT {
    MATCH (task)-[follows:FOLLOWS]->(path:Emg)
    MATCH (path)-[supports:SUPPORTS]->(strategy:Emg)
    RETURN [path.id, follows.prior, strategy.id, supports.prior]
  }
}) AS tasks
