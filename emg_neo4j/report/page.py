"""The HTML report: one file that needs no network.

The runs travel as JSON, and the page's script draws one correction at a time, setting only text.
"""

import base64
import hashlib
import html
from collections import defaultdict
from collections.abc import Iterable
from importlib.resources import files
from string import Template
from typing import Any

from emg_neo4j.corrections import AddEdge, AddNode, Correction, DeleteNode, EdgeEdit, RelabelEdge, RelabelNode
from emg_neo4j.corrections.plan import plan_ids
from emg_neo4j.graph.runs import Run
from emg_neo4j.report.comparison import Comparison, name_of, shown
from emg_neo4j.report.overview import failure_of
from emg_neo4j.text import canonical_json, excerpt, printable
from emg_neo4j.trajectory import REPLY

_SCRIPTS = (
    "dagre.min.js.LEGAL.txt",
    "dagre.min.js",
    "dom.js",
    "steps.js",
    "layout.js",
    "graph.js",
    "report.js",
)


def render_html(comparisons: Iterable[Comparison], title: str = "What went wrong") -> str:
    """A page with the most frequent failures and, for each correction, both runs and the aligned graph."""
    script = ";\n".join(map(_asset, _SCRIPTS))
    style = _asset("report.css")
    return Template(_asset("report.html")).substitute(
        title=html.escape(printable(title)),
        policy=f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; "
        "base-uri 'none'; form-action 'none'",
        style=style,
        # With no "<" in it, no text can end the element that holds the data.
        data=canonical_json(_data(comparisons)).replace("<", "\\u003c"),
        script=script,
    )


def _asset(name: str) -> str:
    return files("emg_neo4j.report").joinpath("assets", name).read_text(encoding="utf-8")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _data(comparisons: Iterable[Comparison]) -> dict[str, Any]:
    """Corrections come grouped by failure, the most frequent first. A run that several use is given once."""
    groups = defaultdict(list)
    for comparison in comparisons:
        groups[failure_of(comparison)].append(comparison)
    failures = sorted(groups, key=lambda name: (-len(groups[name]), name))
    runs: dict[Run, int] = {}
    corrections = [
        _correction(comparison)
        | {
            "failure": number,
            "failed": runs.setdefault(comparison.failed, len(runs)),
            "successful": runs.setdefault(comparison.successful, len(runs)),
        }
        for number, name in enumerate(failures)
        for comparison in groups[name]
    ]
    return {"failures": failures, "corrections": corrections, "runs": [_run(run) for run in runs]}


def _clipped(text: str, length: int) -> str:
    return printable(text[:length].replace("\r\n", "\n")) + "…" * (len(text) > length)


def _run(run: Run) -> dict[str, Any]:
    steps = [
        {
            "action": _clipped(shown(step), 1200),
            "result": _clipped(step.result, 400),
            "valid": step.valid,
            "reply": step.action.type == REPLY,
        }
        for step in run.steps
    ]
    return {"name": excerpt(name_of(run), 40), "task": run.task_key, "steps": steps}


def _correction(comparison: Comparison) -> dict[str, Any]:
    correction = comparison.correction
    ids = plan_ids(correction.failed_graph, correction.successful_graph, correction.mapping)
    return {
        "task": _clipped(correction.task, 2000),
        "summary": comparison.summary,
        "speculative": correction.speculative,
        "keyEdits": [edit.model_dump() for edit in correction.key_edits],
        "plan": [edit.text for edit in correction.plan.operations],
        "rows": comparison.rows(),
        "failedNodes": correction.failed_graph.order(),
        "successfulNodes": [ids[node] for node in correction.successful_graph.order()],
        "nodes": _nodes(correction),
        "edges": _edges(correction),
    }


def _nodes(correction: Correction) -> list[str]:
    """The status of each node of the aligned graph, by its id in the plan."""
    statuses = ["kept"] * len(correction.failed_graph.nodes)
    for edit in correction.plan.operations:
        if isinstance(edit, AddNode):
            statuses.append("added")
        elif isinstance(edit, DeleteNode | RelabelNode):
            statuses[edit.node] = "removed" if isinstance(edit, DeleteNode) else "changed"
    return statuses


def _edges(correction: Correction) -> list[tuple[int, int, str, bool, str]]:
    """The aligned graph's edges, as (source, target, status, valid, observation)."""
    edges = {
        (edge.source, edge.target, edge.label, edge.valid): ("kept", excerpt(edge.observation, 100))
        for edge in correction.failed_graph.edges
    }
    for edit in correction.plan.operations:
        if isinstance(edit, EdgeEdit):
            status, seen = "added" if isinstance(edit, AddEdge) else "removed", excerpt(edit.observation, 100)
            if isinstance(edit, RelabelEdge):
                status, seen = "changed", f"{seen}\n→ {excerpt(edit.new_observation, 100)}"
            edges[edit.source, edit.target, edit.label, edit.valid] = status, seen
    return [(source, target, status, valid, seen) for (source, target, _, valid), (status, seen) in edges.items()]
