// Clients keep task vectors and weights in memory, and fetch only what changed since the revision they have.
CREATE INDEX emg_changes IF NOT EXISTS FOR (node:Emg) ON (node.feed, node.revision)
