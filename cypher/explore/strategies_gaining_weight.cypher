// Which strategies gained weight? What feedback and training have added to the paths that support each.
MATCH (strategy:Emg:Strategy {namespace: $namespace})<-[supports:SUPPORTS]-()
WITH strategy, count(supports) AS paths, sum(supports.prior) AS prior, sum(supports.weight) AS weight
RETURN strategy.id AS id, strategy.summary AS strategy, paths, round(prior, 3) AS prior, round(weight, 3) AS weight,
       round(weight - prior, 3) AS gained
ORDER BY gained DESC, weight DESC, id LIMIT 25
