// Which ways of working solve many tasks? In a step, <name@4> stands for the fourth word of the task.
MATCH (workflow:Emg:Workflow {namespace: $namespace})<-[:SHARES]-(task)
WITH workflow, count(task) AS tasks, min(task.text) AS example
RETURN workflow.steps AS steps, tasks, left(example, 120) AS example
ORDER BY tasks DESC, workflow.id LIMIT 25
