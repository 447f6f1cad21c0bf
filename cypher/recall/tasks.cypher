// All that recall needs, in one round trip: the namespace's counters, and what these tasks have taught.
// Tasks that the client already has are left out, unless something was learned since it fetched them.
MATCH (space:Emg {key: $scope + 'namespace'})
RETURN properties(space) AS state, COLLECT {
  UNWIND CASE WHEN space.learned = $learned AND space.epoch = $epoch THEN $missing ELSE $ids END AS id
  MATCH (task:Emg {key: $scope + 'task/' + id})
  RETURN task {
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
  }
} AS tasks
