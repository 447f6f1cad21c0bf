// These runs, each with the states that an LLM read in it, if one did so for the machine in use.
UNWIND $ids AS id
MATCH (run:Emg {key: $scope + 'run/' + id})
RETURN run {.id, .task, .record, .origin, .success, .reward,
            read: CASE WHEN run.llm_machine = $machine THEN run.llm_states END} AS run
