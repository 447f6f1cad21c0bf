// How does this task come by its strategies? The paths that it follows, and the strategies that those support.
WITH '' AS wanted // some words of a task's text
MATCH (task:Emg:Task {namespace: $namespace}) WHERE toLower(task.text) CONTAINS toLower(wanted)
WITH task ORDER BY COUNT { (task)-[:FOLLOWS]->()-[:SUPPORTS]->() } DESC, task.text LIMIT 1
MATCH route = (task)-[follows:FOLLOWS]->(path)-[supports:SUPPORTS]->(strategy)
RETURN route, follows.weight * supports.weight AS weight
ORDER BY weight DESC, path.id, strategy.id LIMIT 30
