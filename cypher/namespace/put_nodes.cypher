// Create or replace nodes that have no relationships, such as overrides and feedback.
UNWIND $nodes AS properties
MERGE (node:Emg {key: $scope + $kind + '/' + properties.id})
WITH node, properties, node.key AS key
SET node = properties, node.key = key, node.namespace = $namespace, node:$($label)
