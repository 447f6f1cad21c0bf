// The machine and threshold that the user chose, and the key of those that the stored paths were made with.
// Either is missing while it is the default.
OPTIONAL MATCH (method:Emg {key: $scope + 'method/' + $id})
OPTIONAL MATCH (mapping:Emg {key: $scope + 'mapping/' + $id})
RETURN method {.machine, .similarity} AS method, mapping.method AS mapped
