// Which tools or verbs go with failure? The outcomes of the runs that used each.
MATCH (run:Emg:Run {namespace: $namespace})-[:HAS_ACTION]->(used WHERE used.index > 0)
WHERE run.success IS NOT NULL AND run.retired IS NULL
WITH DISTINCT run, coalesce(used.tool, used.type) AS action
WITH action, count(run) AS runs, count(CASE WHEN NOT run.success THEN 1 END) AS failed
RETURN action, runs, failed, round(1.0 * failed / runs, 2) AS failure_rate
// One more run of each outcome keeps an action that was used once from heading the list.
ORDER BY (failed + 1.0) / (runs + 2) DESC, action LIMIT 25
