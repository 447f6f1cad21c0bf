// The namespace's settings and counters.
MATCH (space:Emg {key: $scope + 'namespace'})
RETURN properties(space) AS state
