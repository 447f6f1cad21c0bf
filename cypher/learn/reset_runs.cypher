// Delete the graphs of these runs, and mark them as not yet studied.
UNWIND $ids AS id
MATCH (run:Emg {key: $scope + 'run/' + id})
REMOVE run.studied
WITH run
MATCH (run)-[:HAS_ACTION]->(action:Emg)
DETACH DELETE action
