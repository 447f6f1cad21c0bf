// Keys are "<scope><kind>/<id>", so this one index finds a node by id, and a namespace's nodes of a kind by prefix.
CREATE CONSTRAINT emg_key IF NOT EXISTS FOR (node:Emg) REQUIRE node.key IS UNIQUE
