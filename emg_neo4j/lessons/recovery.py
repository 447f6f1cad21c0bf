"""What agents did, after a refusal, that then worked."""

from collections import defaultdict
from collections.abc import Sequence

from emg_neo4j.graph.actions import SHELL
from emg_neo4j.lessons.cases import Case
from emg_neo4j.lessons.topics import is_phrase, pattern_of, slots_of, topic_of
from emg_neo4j.trajectory import REPLY

_WITHIN_STEPS = 4
_MOST_CASES = 200


def usual_recovery(refused: Sequence[Case]) -> str | None:
    """The way out that most tasks took, such as "calling `log_in` first", if they agree on one."""
    ways: dict[str, set[str]] = defaultdict(set)
    for case in refused[:_MOST_CASES]:
        if way := _recovery(case):
            ways[way].add(case.run.task_key)
    if not ways:
        return None
    way = max(sorted(ways), key=lambda way: len(ways[way]))
    tasks = {case.run.task_key for case in refused[:_MOST_CASES]}
    recovered = set().union(*ways.values())
    agreed = len(ways[way]) > len(recovered) / 2 and len(ways[way]) >= len(tasks) / 3
    return way if agreed else None


def _recovery(case: Case) -> str | None:
    refused = case.step.action
    topic, slots = topic_of(refused), slots_of(refused)
    later = [step for step in case.run.steps[case.number + 1 :][: 3 * _WITHIN_STEPS] if step.valid]
    asked = bool(later) and later[0].action.type == REPLY
    actions = [step.action for step in later if step.action.type != REPLY][:_WITHIN_STEPS]
    for index, action in enumerate(actions):
        if action.label == refused.label:
            return f"`{pattern_of(actions[index - 1])}` first, then the same action again" if index else None
        if topic_of(action) != topic:
            continue
        if action.type == SHELL:
            return None
        if pattern_of(action) != pattern_of(refused):
            return f"wording it as `{pattern_of(action)}`"
        now = slots_of(action)
        changed = [slot for slot in sorted({*slots, *now}) if slots.get(slot) != now.get(slot)]
        if is_phrase(action) or not 0 < len(changed) <= 3:
            return None
        verb = (
            "adding" if not slots.keys() & changed else "changing" if now.keys() & changed else "leaving out"
        )
        return f"{'asking the user, then ' if asked else ''}{verb} {' and '.join(changed)}"
    if not actions:
        return None
    instead = actions[0]
    if refused.type == SHELL:
        same = str(refused.arguments).replace(topic, topic_of(instead)) == str(instead.arguments)
    else:
        shared = [values for values in slots_of(instead).values() if values in slots.values()]
        same = len(shared) * 2 > len(slots) or (asked and not is_phrase(refused))
    return f"{'asking the user, then ' if asked else ''}`{pattern_of(instead)}` instead" if same else None
