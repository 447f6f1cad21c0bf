// Which tasks would this one draw on? Its most similar tasks, with their workflows.
WITH '' AS wanted // some words of a task's text
MATCH (task:Emg:Task {namespace: $namespace}) WHERE toLower(task.text) CONTAINS toLower(wanted)
WITH task ORDER BY EXISTS { (task)-[:SIMILAR_TO]->() } DESC, task.text LIMIT 1
MATCH similar = (task)-[:SIMILAR_TO*0..1]->(other)
RETURN similar, [shares = (other)-[:SHARES]->() | shares] AS workflows
