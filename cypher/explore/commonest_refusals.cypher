// Which tools or verbs are refused most, and how often do those runs succeed all the same?
MATCH (run:Emg:Run {namespace: $namespace})-[:HAS_ACTION]->(action)<-[next:NEXT {valid: false}]-()
WHERE run.retired IS NULL
RETURN coalesce(action.tool, action.type) AS action, sum(size(next.steps)) AS refusals, count(DISTINCT run) AS runs,
       count(DISTINCT CASE WHEN run.success THEN run END) AS succeeded_anyway, min(action.text) AS example
ORDER BY refusals DESC, action LIMIT 25
