// Supply or correct outcomes. `logged` is what a log last said, so that reading it again undoes no correction.
UNWIND $outcomes AS row
MATCH (run:Emg {key: $scope + 'run/' + row.id})
REMOVE run:Failed:Successful:Pending
SET run.success = row.success, run.reward = row.reward, run.name = row.name,
    run.logged = coalesce(row.logged, run.logged), run:$(row.label)
RETURN DISTINCT run.task AS task
