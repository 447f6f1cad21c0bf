"""A correction's key edits, as advice for a similar task."""

from emg_neo4j.corrections import Correction
from emg_neo4j.graph.runs import Run
from emg_neo4j.lessons.findings import key_findings
from emg_neo4j.lessons.values import Advice


def correction_advice(correction: Correction, failed: Run, successful: Run) -> Advice | None:
    findings = [each for each in key_findings(correction, failed, successful) if each.topic != "reply"]
    wording = {
        "omission": "A run on a similar task failed by leaving out `{0.topic}`.",
        "risk": "A run on a similar task failed by using `{0.topic}`.",
        "argument": "A run on a similar task gave `{0.topic}` the wrong `{0.about}`.",
    }
    if not findings:
        return None
    return Advice(
        template=" ".join(dict.fromkeys(wording[each.kind].format(each) for each in findings)),
        tools=tuple(dict.fromkeys(each.topic for each in findings)),
        lessons=tuple(dict.fromkeys(each.lesson for each in findings)),
    )
