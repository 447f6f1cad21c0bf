// Record that the migrations up to $version have run.
MERGE (schema:Emg {key: 'schema'})
SET schema.version = CASE WHEN schema.version > $version THEN schema.version ELSE $version END
