// The tasks that count any of these among their most similar.
UNWIND $ids AS id
MATCH (task:Emg {key: $scope + 'task/' + id})
CALL (task) {
  MATCH (task)<-[:SIMILAR_TO]-(other:Emg)
  RETURN other
}
RETURN DISTINCT other.id AS id, other.exemplar IS NULL AS borrows
