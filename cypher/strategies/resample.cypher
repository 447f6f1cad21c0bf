// Find again the first few runs on one side of a move's votes, after one of them has gone.
UNWIND $sides AS pair
MATCH (move:Emg {key: $scope + 'move/' + pair[0]})
WITH move, pair, COLLECT {
  MATCH (move)<-[vote:VOTES]-() WHERE vote.side = pair[1]
  RETURN vote.run ORDER BY vote.run LIMIT $limit
} AS runs
SET move[pair[1] + '_runs'] = runs
