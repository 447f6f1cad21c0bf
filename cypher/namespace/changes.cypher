// The nodes of one feed ("vectors" or "weights") that changed between two revisions. It stops at the end of the
// revision in which it reaches $limit nodes, and returns that revision.
WITH coalesce(COLLECT {
  MATCH (node:Emg) USING INDEX node:Emg(feed, revision)
  WHERE node.feed = $scope + $feed AND node.revision > $after AND node.revision <= $until
  RETURN node.revision ORDER BY node.feed, node.revision SKIP $limit LIMIT 1
}[0], $until) AS last
RETURN last, COLLECT {
  MATCH (node:Emg) USING INDEX node:Emg(feed, revision)
  WHERE node.feed = $scope + $feed AND node.revision > $after AND node.revision <= last
  RETURN [node.id] + [name IN $properties | node[name]]
} AS nodes
