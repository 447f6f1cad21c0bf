// Delete up to $limit nodes whose keys start with $prefix, each with what it alone owns.
MATCH (node:Emg) WHERE node.key STARTS WITH $scope + $prefix
WITH node LIMIT $limit
CALL (node) {
  MATCH (node)-[:HAS_ACTION|HAS_EDIT|KEEPS]->(part:Emg)
  DETACH DELETE part
}
DETACH DELETE node
RETURN count(*) AS deleted
