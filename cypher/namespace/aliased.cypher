// The runs, or the tasks, to which their logs gave one id.
MATCH (node:Emg {alias: $alias})
RETURN node.id AS id
