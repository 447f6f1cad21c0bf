// Which mistake is commonest? Each correction's first key edit, by its kind and the tool or verb that it concerns.
MATCH (correction:Emg:Correction {namespace: $namespace, speculative: false})-[:HAS_EDIT]->(edit {rank: 1})
MATCH (correction)-[:FIXES]->(run)-[:ATTEMPTS]->(task)
WITH run, task, edit, COLLECT {
  // What is missing is found in the successful run. An edit of an edge concerns the action that it leads to.
  MATCH (edit)-[:TARGETS]->(action)<-[:HAS_ACTION]-(owner)
  RETURN coalesce(action.tool, action.type)
  ORDER BY owner.success = (edit.mistake = 'missing') DESC,
           EXISTS { (edit)-[:TARGETS]->()-[:NEXT]->(action) } DESC, action.index
}[0] AS action
RETURN edit.mistake AS mistake, action, count(run) AS runs, count(DISTINCT task) AS tasks, min(edit.reason) AS example
ORDER BY runs DESC, mistake, action LIMIT 25
