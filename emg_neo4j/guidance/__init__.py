"""From what was learned to what an agent is told."""
