// Change the namespace's settings or counters.
MATCH (space:Emg {key: $scope + 'namespace'})
SET space += $changes
