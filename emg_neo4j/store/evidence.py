"""A run's findings, to and from the EVIDENCE relationships that hold them: one for each lesson."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from emg_neo4j.corrections import Correction
from emg_neo4j.graph.runs import Run
from emg_neo4j.lessons import Finding
from emg_neo4j.store.database import Row
from emg_neo4j.text import digest

_NONE = -1  # a stored list cannot hold null


def evidence_row(run: Run, topics: set[str], findings: Iterable[Finding], correction: Correction | None) -> Row:
    by_lesson: dict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        by_lesson[finding.lesson].append(finding)
    names = topics | {found[0].topic for found in by_lesson.values()}
    return {
        "id": run.id,
        "success": run.success,
        "topics": [[digest(name), name] for name in sorted(names)],
        "findings": [_lesson_row(found, correction) for _, found in sorted(by_lesson.items())],
    }


def _lesson_row(findings: list[Finding], correction: Correction | None) -> Row:
    key_edits = [each.key_edit for each in findings if each.key_edit is not None]
    operations = {correction.key_edits[index].operation for index in key_edits if correction}
    return {
        "lesson": findings[0].lesson,
        "about": digest(findings[0].topic),
        "operations": sorted(index for index in operations if index is not None),
        "properties": {
            "steps": [_NONE if each.step is None else each.step for each in findings],
            "key_edits": [_NONE if each.key_edit is None else each.key_edit for each in findings],
            "speculative": [each.speculative for each in findings],
            "details": [each.detail for each in findings],
        },
    }


def findings_in(row: Row, topic: str) -> Iterator[Finding]:
    """The findings of one row of learn/findings."""
    lists = (row["properties"][name] for name in ("steps", "key_edits", "speculative", "details"))
    for step, key_edit, speculative, detail in zip(*lists, strict=True):
        yield Finding(
            lesson=row["lesson"],
            topic=topic,
            run=row["run"],
            step=None if step == _NONE else step,
            key_edit=None if key_edit == _NONE else key_edit,
            speculative=speculative,
            detail=detail,
        )
