"""Lessons about a shell's machine: the programs that it lacks, and its time limit."""

from collections.abc import Sequence

from emg_neo4j.lessons.cases import Cases
from emg_neo4j.lessons.drafts import Draft
from emg_neo4j.lessons.topics import NOT_FOUND, TIMED_OUT, program_in
from emg_neo4j.lessons.values import Finding

_WORDINGS = {
    NOT_FOUND: "`{}` was not installed in some runs.",
    TIMED_OUT: "Commands ran into a time limit. Give a long job less to do, or run it in the background.",
}


def is_of_machine(finding: Finding) -> bool:
    """Whether a finding holds for any task that has this shell."""
    return finding.about in _WORDINGS and bool(program_in(finding.topic))


def machine_draft(cases: Cases, findings: Sequence[Finding]) -> Draft | None:
    """Each task may have a machine of its own, so it takes several to say anything of the next."""
    wording = _WORDINGS.get(findings[0].about)
    if not wording or cases.tasks_of(findings) < max(2, cases.task_count / 10):
        return None
    return Draft(wording.format(program_in(cases.topic)), findings)
