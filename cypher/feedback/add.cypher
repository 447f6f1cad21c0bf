// Add to what feedback has taught. It lives in Weight nodes, which outlast the relationships that learning rewrites.
// A name "<source id>-<target id>" belongs to a FOLLOWS or SUPPORTS relationship, which shows the new total.
UNWIND $changes AS pair
MERGE (weight:Emg {key: $scope + 'weight/' + pair[0]})
  ON CREATE SET weight:Weight, weight.id = pair[0], weight.namespace = $namespace, weight.value = 0.0
SET weight.value = weight.value + pair[1], weight.feed = $scope + 'weights', weight.revision = $revision
WITH weight, split(weight.id, '-') AS ends
UNWIND ['task/', 'path/'] AS kind
MATCH (source:Emg {key: $scope + kind + ends[0]})
MATCH (source)-[edge:FOLLOWS|SUPPORTS]->(target:Emg) WHERE target.id = ends[1]
SET edge.weight = edge.prior + weight.value
