"""A memory that stops LLM agents repeating their mistakes."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from emg_neo4j.async_memory import AsyncMemory as AsyncMemory
    from emg_neo4j.corrections import Correction as Correction
    from emg_neo4j.corrections import diff as diff
    from emg_neo4j.errors import EmgError as EmgError
    from emg_neo4j.graph.profile import Profile as Profile
    from emg_neo4j.guidance.episode import Episode as Episode
    from emg_neo4j.guidance.values import Guidance as Guidance
    from emg_neo4j.lessons import Caution as Caution
    from emg_neo4j.memory import Memory as Memory
    from emg_neo4j.readers import read_trajectories as read_trajectories
    from emg_neo4j.suggestions import Suggestion as Suggestion
    from emg_neo4j.trajectory import Step as Step
    from emg_neo4j.trajectory import ToolCall as ToolCall
    from emg_neo4j.trajectory import Trajectory as Trajectory

# Each name is imported on first use, so that `emg --help` does not wait for numpy and the driver.
_MODULES = {
    "AsyncMemory": "async_memory",
    "Caution": "lessons",
    "Correction": "corrections",
    "EmgError": "errors",
    "Episode": "guidance.episode",
    "Guidance": "guidance.values",
    "Memory": "memory",
    "Profile": "graph.profile",
    "Step": "trajectory",
    "Suggestion": "suggestions",
    "ToolCall": "trajectory",
    "Trajectory": "trajectory",
    "diff": "corrections",
    "read_trajectories": "readers",
}

__all__ = list(_MODULES)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
