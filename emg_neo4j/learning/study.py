"""All that one task's runs teach, from rows to rows, so that it can be worked out in any process."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from emg_neo4j.corrections import Correction, correct, correct_task
from emg_neo4j.errors import LimitError
from emg_neo4j.graph.actions import SHELL
from emg_neo4j.graph.profile import Profile
from emg_neo4j.graph.runs import Run
from emg_neo4j.lessons import correction_advice, findings_of, topic_of, topics_of
from emg_neo4j.similarity.conversation import turns_of
from emg_neo4j.store.corrections import correction_row
from emg_neo4j.store.database import Row
from emg_neo4j.store.evidence import evidence_row
from emg_neo4j.store.runs import graph_of, run_of
from emg_neo4j.text import digest

_CONVERSATIONS = 4
_CORRECTIONS = 3
_NAMES = 64  # topics, or lessons, that a task is remembered by
_EXAMPLES = 2  # of each outcome


@dataclass(frozen=True)
class Material:
    task: Row
    runs: list[Row]  # those that are evidence
    borrowed: Row | None  # a similar task's success, if this one has only failures
    graphs: list[Row]


@dataclass(frozen=True)
class Study:
    text: str
    summary: Row
    changed: list[Row]  # a row for each run whose correction or evidence differs from what is stored
    conversations: list[list[str]]
    heard: str | None  # the digest of the conversations that are stored
    skipped: Counter[str]


def study(materials: Sequence[Material], profile: Profile, exact: bool) -> list[Study]:
    return [_study(material, profile, exact) for material in materials]


def _study(material: Material, profile: Profile, exact: bool) -> Study:
    task = material.task
    runs = [run_of(node, profile) for node in material.runs]
    borrowed = material.borrowed and run_of(material.borrowed, profile)
    by_id = {run.id: run for run in (*runs, borrowed) if run}
    skipped = Counter({"pending or retired": len(task["runs"]) - len(runs)})
    corrections = {each.failed_id: each for each in _corrections(runs, borrowed or None, material, exact, skipped)}
    rows: dict[str, Row] = {}
    for run in runs:
        correction = corrections.get(run.id)
        successful = by_id[correction.successful_id] if correction else None
        written = None
        if correction and successful:
            written = correction_row(correction, correction_advice(correction, run, successful), exact)
        evidence = evidence_row(run, topics_of(run), findings_of(run, correction, successful), correction)
        evidence["studied"] = digest(written, evidence)
        rows[run.id] = {"id": run.id, "correction": written, "evidence": evidence}
    changed = [
        rows.get(stored["id"], {"id": stored["id"], "correction": None, "evidence": None})
        for stored in task["runs"]
        if stored["studied"] != rows.get(stored["id"], {}).get("evidence", {}).get("studied")
    ]
    conversations = [turns for run in runs[:_CONVERSATIONS] if (turns := turns_of(run))]
    return Study(task["text"], _summary(task["id"], runs, rows), changed, conversations, task["heard"], skipped)


def _corrections(
    runs: list[Run], borrowed: Run | None, material: Material, exact: bool, skipped: Counter[str]
) -> Iterable[Correction]:
    def too_large(*_: object) -> None:
        skipped["too large to align"] += 1

    graphs = {row["run"]: graph_of(row) for row in material.graphs}
    if any(run.success for run in runs):
        yield from correct_task(runs, graphs=graphs, exact=exact, on_skip=too_large)
    elif borrowed is None:
        skipped["no success of this or a similar task to compare with"] += len(runs)
    else:
        for run in runs:
            try:
                yield correct(run, borrowed, graphs=graphs, exact=exact)
            except LimitError:
                too_large()


def _summary(task: str, runs: list[Run], rows: dict[str, Row]) -> Row:
    """What recall needs to know of a task."""
    successes = sorted((run for run in runs if run.success), key=lambda run: (len(run.steps), run.id))
    failures = [run for run in runs if not run.success]
    topics = (
        name for run in successes or failures for name in {topic_of(step.action) for step in run.steps if step.valid}
    )
    lessons = (finding["lesson"] for row in rows.values() for finding in row["evidence"]["findings"])
    actions = [step.action for run in runs for step in run.steps]
    advised = [row["correction"]["properties"] for row in rows.values() if row["correction"]]
    first_with = {each["advice"]: each["id"] for each in reversed(advised) if each["advice"]}
    advice = _commonest((each["advice"] for each in advised if each["advice"]), _CORRECTIONS)
    return {
        "id": task,
        "topics": _commonest(topics, _NAMES),
        "tools": _commonest((action.name for action in actions if action.type != SHELL), _NAMES),
        "shells": _commonest((action.name for action in actions if action.type == SHELL), _NAMES),
        "lessons": _commonest(lessons, _NAMES),
        "corrections": [first_with[text] for text in advice],
        "examples": [run.id for run in successes[:_EXAMPLES] + failures[:_EXAMPLES]],
    }


def _commonest(names: Iterable[str], limit: int) -> list[str]:
    counts = Counter(names)
    return sorted(counts, key=lambda name: (-counts[name], name))[:limit]
