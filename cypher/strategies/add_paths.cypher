// Create the paths that are new, and return their ids. Equal paths are one node.
UNWIND $paths AS row
OPTIONAL MATCH (known:Emg {key: $scope + 'path/' + row.id})
WITH row WHERE known IS NULL
CREATE (path:Emg:Path {key: $scope + 'path/' + row.id, namespace: $namespace})
SET path += row
RETURN row.id AS id
