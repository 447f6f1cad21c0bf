"""The next action of a live run, from the runs of similar tasks: a `Pilot` for text actions, a `Caller` for tools."""

from emg_neo4j.suggestions.navigator import EXAMPLES, Navigator, Suggestion

__all__ = ["EXAMPLES", "Navigator", "Suggestion"]
