// Guidance for a task, for agents that have a Neo4j driver and no Python. It only reads.
// Parameters: $namespace, $task (the user's text, as it is) and $approved_only. Rows: kind, id and text, best first.
MATCH (space:Emg:Namespace {namespace: $namespace})

// Only lower-case letters and digits reach the search, so nothing in the text can be Lucene syntax.
WITH left(space.key, 25) AS scope, COLLECT {
  WITH reduce(plain = '', c IN split(toLower(left($task, 4000)), '') |
              plain + CASE WHEN c =~ '[\\p{L}\\p{M}\\p{N}]' THEN c ELSE ' ' END) AS plain
  UNWIND split(plain, ' ') AS word
  // Ids and small words say nothing of the kind of task.
  WITH word WHERE NOT word =~ '.*\\d.*|[a-z]{0,2}' AND NOT word IN split(
    'about and are but can for from have hello help like need not please that the this want with would you your', ' '
  )
  RETURN DISTINCT left(word, 16) LIMIT 60
} AS words

// The five best matches in this namespace, among those that have a third of the words, and two if there are two.
CALL (scope, words) {
  WITH scope, words WHERE words <> []
  WITH '+scope:"' + left(scope, 24) + '" +text:(' + reduce(text = '', word IN words | text + word + ' ') + ')' AS search
  CALL db.index.fulltext.queryNodes('emg_task_words', search, {limit: 50}) YIELD node AS task, score
  WITH task, score, toLower(task.text) AS text WHERE task.namespace = $namespace
  WITH task, score, size([word IN words WHERE text CONTAINS left(word, 5)]) AS shared
  WHERE 3 * shared >= size(words) AND shared >= size(words[..2])
  WITH task, score ORDER BY score DESC, task.id LIMIT 5
  RETURN collect({task: task, score: score}) AS matches
}

// What those tasks have taught, and what people have pinned.
CALL (scope, matches) {
  UNWIND matches AS found
  WITH found.task AS task, found.score AS score
  CALL (scope, task, score) {
    MATCH (task)-[:SHARES]->(item)
    RETURN 'workflow' AS kind, item, score AS relevance
    UNION ALL
    UNWIND task.lessons AS id
    MATCH (item:Emg:Lesson {key: scope + 'lesson/' + id})
    RETURN 'lesson' AS kind, item, score * item.confidence AS relevance
    UNION ALL
    UNWIND task.corrections AS id
    MATCH (item:Emg {key: scope + 'correction/' + id})
    RETURN 'correction' AS kind, item, score AS relevance
    UNION ALL
    MATCH (task)-[follows:FOLLOWS]->()-[supports:SUPPORTS]->(item)
    RETURN 'strategy' AS kind, item, score * follows.weight * supports.weight AS relevance
  }
  RETURN kind, item, relevance
  UNION ALL
  MATCH (override:Emg) WHERE override.key STARTS WITH scope + 'override/' AND override.status = 'pinned'
  UNWIND ['lesson', 'strategy'] AS kind
  OPTIONAL MATCH (learned:Emg {key: scope + kind + '/' + override.id}) WHERE NOT learned:Candidate
  WITH kind, CASE WHEN override.added AND kind = 'lesson' THEN override ELSE learned END AS item
  WHERE item IS NOT NULL
  RETURN kind, item, 0.0 AS relevance
}
WITH scope, kind, item, sum(relevance) * CASE WHEN item.speculative THEN 0.5 ELSE 1 END AS relevance

// What people have said. An item that states a disabled or reworded lesson would say it behind their back.
OPTIONAL MATCH (override:Emg {key: scope + 'override/' + item.id})
WITH scope, kind, item, relevance, override, coalesce(override.status, 'new') AS status
WHERE status <> 'disabled' AND (status <> 'new' OR NOT $approved_only) AND (relevance > 0 OR status = 'pinned')
  AND NOT EXISTS {
    UNWIND item.lessons AS id
    MATCH (stated:Emg {key: scope + 'override/' + id}) WHERE stated.status = 'disabled' OR stated.text IS NOT NULL
  }

// A slot such as <object@4> or <place=sink> belongs to the old task, so only its name is kept.
WITH kind, item, relevance, override, status = 'pinned' AS pinned, split(CASE kind
  WHEN 'workflow' THEN reduce(text = head(item.steps), step IN tail(item.steps) | text + ' → ' + step)
  WHEN 'correction' THEN item.advice
  ELSE item.text
END, '<') AS pieces
WITH kind, item.id AS id, pinned, relevance, coalesce(override.text, reduce(text = head(pieces), piece IN tail(pieces) |
  text + '<' + CASE WHEN piece =~ '(?s)\\w+[@=][^>]*>.*'
    THEN head(split(piece, ['@', '='])) + substring(piece, size(head(split(piece, '>'))))
    ELSE piece
  END
)) AS text

// Each text once, and the best few of each kind.
WITH kind, text, min(id) AS id, max(pinned) AS pinned, sum(relevance) AS relevance
ORDER BY pinned DESC, relevance DESC, id
WITH kind, collect({id: id, text: text, pinned: pinned}) AS items, count(CASE WHEN pinned THEN 1 END) AS pins
UNWIND range(0, pins + {workflow: 1, lesson: 6, correction: 2, strategy: 3}[kind] - 1) AS place
WITH kind, items[place] AS item, place WHERE item IS NOT NULL
RETURN kind, item.id AS id, item.text AS text
ORDER BY item.pinned DESC, {workflow: 0, lesson: 1, correction: 2, strategy: 3}[kind], place
