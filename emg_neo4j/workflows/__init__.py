"""What the successful runs of similar tasks have in common, as ordered steps with slots."""

from emg_neo4j.workflows.outline import outline_of
from emg_neo4j.workflows.workflow import Outline, Workflow, workflow_of, workflow_text

__all__ = ["Outline", "Workflow", "outline_of", "workflow_of", "workflow_text"]
