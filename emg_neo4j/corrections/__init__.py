"""From a failed run and a successful one to a correction: the edit plan, and the few edits that mattered."""

from emg_neo4j.corrections.correction import Correction
from emg_neo4j.corrections.edits import (
    AddEdge,
    AddNode,
    DeleteEdge,
    DeleteNode,
    EdgeEdit,
    Edit,
    RelabelEdge,
    RelabelNode,
)
from emg_neo4j.corrections.evidence import Evidence
from emg_neo4j.corrections.key_edits import KeyEdit
from emg_neo4j.corrections.pairing import correct, correct_task, diff
from emg_neo4j.corrections.plan import CommonSubgraph, EditPlan

__all__ = [
    "AddEdge",
    "AddNode",
    "CommonSubgraph",
    "Correction",
    "DeleteEdge",
    "DeleteNode",
    "EdgeEdit",
    "Edit",
    "EditPlan",
    "Evidence",
    "KeyEdit",
    "RelabelEdge",
    "RelabelNode",
    "correct",
    "correct_task",
    "diff",
]
