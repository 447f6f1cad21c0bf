// What is already known of these runs. The record comes back only where it differs from the new one.
UNWIND $runs AS row
OPTIONAL MATCH (run:Emg {key: $scope + 'run/' + row.id})
OPTIONAL MATCH (forgotten:Emg {key: $scope + 'forgotten/' + row.id})
WITH row, run, forgotten WHERE run IS NOT NULL OR forgotten IS NOT NULL
RETURN row.id AS id, row.digest AS digest, run IS NULL AS forgotten, run.logged AS logged,
       CASE WHEN run.digest <> row.digest THEN run.record END AS record
