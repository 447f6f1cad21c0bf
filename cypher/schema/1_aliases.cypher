// Finds a run by the id that its log gave it, and a task likewise.
CREATE INDEX emg_aliases IF NOT EXISTS FOR (node:Emg) ON (node.alias)
