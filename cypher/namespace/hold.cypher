// Left uncommitted while a client learns. A second learner waits here, and a dead client's hold ends by itself.
MERGE (hold:Emg {key: $scope + 'learner'})
