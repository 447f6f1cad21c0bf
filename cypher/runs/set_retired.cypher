// Take runs out of the evidence ($retired true), or put them back (null). They stay stored either way.
UNWIND $ids AS id
MATCH (run:Emg {key: $scope + 'run/' + id})
SET run.retired = $retired
RETURN DISTINCT run.task AS task
