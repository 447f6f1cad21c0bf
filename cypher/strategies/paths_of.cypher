// The paths that support these strategies, or should. It reads every path, so it runs only when a strategy's moves
// or prior change.
UNWIND $ids AS id
MATCH (strategy:Emg {key: $scope + 'strategy/' + id})
UNWIND strategy.moves AS move
WITH collect(DISTINCT move) AS moves
MATCH (path:Emg) WHERE path.key STARTS WITH $scope + 'path/' AND any(move IN path.moves WHERE move IN moves)
RETURN path.id AS id
UNION
UNWIND $ids AS id
MATCH (strategy:Emg {key: $scope + 'strategy/' + id})
MATCH (strategy)<-[:SUPPORTS]-(path)
RETURN path.id AS id
