"""From a run to its action decision graph."""
