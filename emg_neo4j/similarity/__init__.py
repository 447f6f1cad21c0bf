"""Finding the tasks that are like a text or a conversation."""
