// Link each of these paths to the strategies whose moves it makes, with what was trained.
WITH COLLECT { MATCH (strategy:Emg) WHERE strategy.key STARTS WITH $scope + 'strategy/' RETURN strategy } AS strategies
UNWIND $ids AS id
MATCH (path:Emg {key: $scope + 'path/' + id})
CALL (path) {
  MATCH (path)-[old:SUPPORTS]->()
  DELETE old
}
WITH path, strategies, path.moves AS moves
UNWIND [each IN strategies WHERE any(move IN each.moves WHERE move IN moves)] AS strategy
OPTIONAL MATCH (trained:Emg {key: $scope + 'weight/' + path.id + '-' + strategy.id})
CREATE (path)-[:SUPPORTS {prior: strategy.prior, weight: strategy.prior + coalesce(trained.value, 0.0)}]->(strategy)
