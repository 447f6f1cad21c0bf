// Queries name these indexes, so they must be ready first. The user's own indexes are not waited for.
UNWIND ['emg_key', 'emg_changes', 'emg_aliases', 'emg_task_words'] AS name
CALL db.awaitIndex(name, 300)
RETURN count(*) AS ready
