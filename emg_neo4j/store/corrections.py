"""A correction as the rows that learn/add_corrections takes."""

from emg_neo4j.corrections import Correction, EdgeEdit, Edit, RelabelEdge
from emg_neo4j.lessons import Advice
from emg_neo4j.store.database import Row
from emg_neo4j.text import excerpt, plural


def correction_row(correction: Correction, advice: Advice | None, exact: bool) -> Row:
    """Actions are named by their place in the failed graph's nodes followed by the successful graph's."""
    plan, failed = correction.plan, correction.failed_graph
    offset = len(failed.nodes)
    key_edits: dict[int | None, Row] = {}
    for rank, edit in enumerate(correction.key_edits, 1):
        # One edit can stand for two key edits, as a relabel does for "not this" and "but that".
        first = {"rank": rank, "score": round(edit.score, 3), "mistake": edit.kind, "reason": ""}
        held = key_edits.setdefault(edit.operation, first)
        held["reason"] = f"{held['reason']} {edit.text}".lstrip()
    kept = [failed.edges[index] for index, _ in correction.common.edges]
    return {
        "failed": correction.failed_id,
        "successful": correction.successful_id,
        "properties": {
            "id": correction.id,
            "failed": correction.failed_id,
            "successful": correction.successful_id,
            "name": f"{plural(plan.cost, 'edit')}, {plan.proof}",
            "text": correction.text,
            "mistake": correction.key_edits[0].kind if correction.key_edits else None,
            "cost": plan.cost,
            "lower_bound": plan.lower_bound,
            "exact": exact or None,
            "speculative": correction.speculative,
            "advice": advice and advice.template,
            "tools": advice and advice.tools,
            "lessons": advice and advice.lessons,
        },
        "common": {
            "name": f"{len(correction.common.nodes)} actions kept",
            "sources": [edge.source for edge in kept],
            "targets": [edge.target for edge in kept],
            "observations": [excerpt(edge.observation, 120) for edge in kept],
        },
        "kept": [index for ours, theirs in correction.common.nodes for index in (ours, theirs + offset)],
        "edits": [
            [
                _edit_properties(index, edit) | key_edits.get(index, {}),
                [*edit.failed_nodes, *(node + offset for node in edit.successful_nodes)],
            ]
            for index, edit in enumerate(plan.operations)
        ],
    }


def _edit_properties(index: int, edit: Edit) -> Row:
    properties: Row = {"index": index, "kind": edit.kind, "text": edit.text}
    if isinstance(edit, EdgeEdit):
        properties |= {"source": edit.source, "target": edit.target, "observation": edit.observation}
    else:
        properties["node"] = edit.node
    if isinstance(edit, RelabelEdge):
        properties["new_observation"] = edit.new_observation
    return properties
