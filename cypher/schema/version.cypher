// The version of the schema that this database holds. No row means that the product has never written here.
MATCH (schema:Emg {key: 'schema'})
RETURN schema.version AS version
