// Delete the Namespace node itself, last of all.
MATCH (space:Emg {key: $scope + 'namespace'})
DETACH DELETE space
