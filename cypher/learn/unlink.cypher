// Take tasks out of the search for similar ones.
UNWIND $ids AS id
MATCH (task:Emg {key: $scope + 'task/' + id})
REMOVE task.embedding, task.embedded, task.cutoff, task.feed, task.revision
WITH task
MATCH (task)-[link:SIMILAR_TO]->(:Emg)
DELETE link
