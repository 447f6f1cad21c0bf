"""From agents' logs to runs. The format is recognised from the content."""

from emg_neo4j.readers.conversation import trajectory_from_messages, user_turns
from emg_neo4j.readers.reading import Reading, read_trajectories
from emg_neo4j.readers.report import FileReport, Problem

__all__ = ["FileReport", "Problem", "Reading", "read_trajectories", "trajectory_from_messages", "user_turns"]
