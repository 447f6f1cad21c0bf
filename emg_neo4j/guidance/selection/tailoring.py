"""A stored workflow, cut to what a new task should read, and completed from the lessons."""

import re
from collections.abc import Mapping, Sequence

from emg_neo4j.guidance.selection.needs import Needs
from emg_neo4j.lessons import COUNTED, Lesson, only_looks
from emg_neo4j.store.database import Row
from emg_neo4j.workflows import Workflow, workflow_text
from emg_neo4j.workflows.outline import IF_NEEDED, is_call, tool_of

# An agent uses these when it feels the need, so they are no steps of a procedure.
_SCRATCH = re.compile(r"think|calculat(?:e|or)")
_LAST_SLOT = re.compile(r" (\w+|in/on) (<\w+[^<>]*>|(?<=from )\w+)$")


def tailored(workflow: Row, source_task: str, query: str, by_topic: Mapping[str, list[Lesson]], needs: Needs) -> str:
    """The workflow's text for `query`, or nothing if it would mislead. It has only the calls that one is sure of."""
    steps = [step for step in workflow["steps"] if not _SCRATCH.fullmatch(tool_of(step))]
    if any(map(is_call, steps)):
        steps = [step for step in steps if not is_call(step) or needs.is_sure_of(tool_of(step))]
        steps = [step + IF_NEEDED * (is_call(step) and tool_of(step) in needs.doubtful) for step in steps]
        ends = [number for number, step in enumerate(steps, 1) if not only_looks(tool_of(step))]
        text = workflow_text(_with(workflow, steps[: max(ends, default=None)]), source_task, query)
        # Look-ups alone are only how a task starts.
        return text if ends or not text or text.endswith("…") else f"{text} → …"
    alike = query if COUNTED.search(source_task) else COUNTED.sub(r"\1", query)
    text = workflow_text(_with(workflow, _placed(steps, by_topic)), source_task, alike)
    # An outline has a stretch of steps once, however often runs took it.
    counted = [thing for thing in COUNTED.findall(query) if f" {thing} " in text]
    return f"{text}, then the same for the other {counted[0]}" if counted else text


def _with(workflow: Row, steps: Sequence[str]) -> Workflow:
    return Workflow(id=workflow["id"], steps=tuple(steps), tools=workflow["tools"])


def _placed(steps: list[str], by_topic: Mapping[str, list[Lesson]]) -> list[str]:
    """The steps with the places that all tasks' successes agree on, and without those of one task's luck."""
    for number, step in enumerate(steps):
        if only_looks(tool_of(step)) or not (last := _LAST_SLOT.search(step)):
            continue
        link, old = last.groups()
        means = next((lesson.means for lesson in by_topic.get(tool_of(step), ()) if lesson.means), "")
        # A thing need not lie where it did in other tasks, nor where it is to end up.
        ends_there = "@" in old and steps[-1] != step and steps[-1].endswith(old)
        by_luck = link == "from" and (ends_there or "<" not in old)
        if not (by_luck or (means and "@" not in old)):
            continue
        new = "<place>" if by_luck else means
        steps[number] = step.removesuffix(old) + new
        # The moves just before it lead there.
        while (number := number - 1) >= 0 and only_looks(tool_of(steps[number])):
            steps[number] = steps[number].replace(old if by_luck else "<place>", new)
    return steps
