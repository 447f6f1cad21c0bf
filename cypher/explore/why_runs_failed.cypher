// Why did this run fail? What its correction says, the likeliest cause first.
WITH '' AS wanted // the start of a run's id, or the id that its log gave it
MATCH (task)<-[:ATTEMPTS]-(run:Emg:Failed {namespace: $namespace})<-[:FIXES]-(correction)
WHERE run.id STARTS WITH wanted OR run.run_id = wanted
RETURN run.id AS run, left(task.text, 120) AS task, split(correction.text, '\n') AS reasons,
       correction.successful AS compared_with, correction.speculative AS speculative
ORDER BY speculative, task, run LIMIT 50
