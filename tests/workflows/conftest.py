import pytest

from emg_neo4j.graph.runs import Run
from emg_neo4j.trajectory import Trajectory


@pytest.fixture
def run_of():
    """Makes a run from steps that are each an action, or an action and its result."""

    def make(task, *steps, success=True, opening=None):
        pairs = [step if isinstance(step, tuple) else (step, "Done.") for step in steps]
        records = [{"action": action, "result": result} for action, result in pairs]
        records[0]["observation"] = opening
        return Run.of(Trajectory(task=task, steps=records, success=success))

    return make
