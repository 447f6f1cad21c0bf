"""What successful runs teach: workflows for a task's prompt, and suggestions for its next step."""

from emg_neo4j.workflows.navigator import EXAMPLES, Navigator, Suggestion
from emg_neo4j.workflows.outline import outline_of
from emg_neo4j.workflows.workflow import Outline, Workflow, workflow_of, workflow_text

__all__ = [
    "EXAMPLES",
    "Navigator",
    "Outline",
    "Suggestion",
    "Workflow",
    "outline_of",
    "workflow_of",
    "workflow_text",
]
