// Keep on each task what recall needs of its runs, so that recall costs the same however many it has.
UNWIND $tasks AS row
MATCH (task:Emg {key: $scope + 'task/' + row.id})
SET task += row
