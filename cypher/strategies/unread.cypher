// A page of the runs that are evidence, and that this LLM has not yet mapped onto the machine in use.
MATCH (run:Emg) WHERE run.key > $scope + 'run/' + $after AND run.key < $scope + 'run0'
  AND run.success IS NOT NULL AND run.retired IS NULL
  AND NOT coalesce(run.llm_machine = $machine AND run.llm_model = $model, false)
RETURN run.id AS id ORDER BY run.key LIMIT $limit
