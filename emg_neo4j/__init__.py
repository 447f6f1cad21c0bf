"""A memory that stops LLM agents repeating their mistakes."""
