// For agents that query with Cypher alone, and so have no embedding model.
CREATE FULLTEXT INDEX emg_task_words IF NOT EXISTS FOR (task:EmgTask) ON EACH [task.text, task.scope]
OPTIONS {indexConfig: {`fulltext.analyzer`: 'english'}}
