"""Lessons from refused actions: when the environment refuses, and what then worked."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from emg_neo4j.graph.actions import SHELL, Action
from emg_neo4j.lessons.cases import Case, Cases
from emg_neo4j.lessons.drafts import Draft, covered, either
from emg_neo4j.lessons.privacy import MASK, in_common_words, letters_of
from emg_neo4j.lessons.search import Rule, Standard, plain_cause, separate
from emg_neo4j.lessons.topics import is_phrase, pattern_of, slots_of, topic_of
from emg_neo4j.lessons.values import Finding
from emg_neo4j.slots import SHARED_BY
from emg_neo4j.text import quoted
from emg_neo4j.trajectory import REPLY

_STANDARD = Standard(precision=0.97, margin=0.5)
_ENOUGH_TRIES = 3
_WITHIN_STEPS = 4
_MOST_RECOVERIES = 100


class Recovery(NamedTuple):
    text: str
    tool: str = ""


def refusal_draft(cases: Cases, findings: Sequence[Finding]) -> Draft | None:
    bad, good = cases.at(findings), cases.accepted
    refused = cases.among(bad)
    if not refused or not cases.recurs(findings):
        return None
    signature = _shown(findings[0].about, cases, refused)
    recovery = _usual_recovery(refused[:_MOST_RECOVERIES])
    if good:
        rules = separate(cases, bad, good, _STANDARD) or plain_cause(cases, bad, good)
    else:
        rules = [Rule((), bad, 0)] if _never_works(cases, refused) else []
    telling = len(signature.replace(MASK, "").split()) > 3 and refused[0].step.action.type != SHELL
    if not (rules or recovery or telling or (cases.is_small and len(refused) >= _ENOUGH_TRIES)):
        return None
    answer = f" with {quoted(signature, 120)}" if signature else ""
    if not rules:
        text = f"`{cases.pattern}` can be refused{answer}."
        if not recovery:
            text += " Rule that out first." if telling else " Check its arguments first."
    elif rules[0].condition:
        text = f"`{cases.pattern}` is refused{answer} when {either(rules)}."
    else:
        text = f"`{cases.pattern}` was refused{answer} every time it was tried."
    # Different causes have different cures, so one recovery would mislead.
    if not recovery or len(rules) > 1:
        return Draft(text, findings, rules, covered(rules) & good)
    text += f" What worked: {recovery.text}."
    return Draft(text, findings, rules, covered(rules) & good, [recovery.tool])


def _never_works(cases: Cases, refused: Sequence[Case]) -> bool:
    """A verb that is always refused is unknown. A tool may only have had bad arguments so far."""
    if len(refused) < max(_ENOUGH_TRIES, len(cases.all) / 2):
        return False
    tasks = len({case.run.task_key for case in refused})
    return not refused[0].step.action.tool or tasks >= SHARED_BY


def _shown(signature: str, cases: Cases, refused: Sequence[Case]) -> str:
    """The refusal's words, as far as another task may see them, or nothing if too few are left."""
    if len({case.run.task_key for case in refused}) < SHARED_BY:
        actions = [step.action for step in refused[0].run.steps if step.action.tool]
        names = " ".join(
            [cases.topic, *(name for action in actions for name in [action.tool, *slots_of(action)])]
        )
        signature = in_common_words(signature, set(letters_of(names)))
    tokens = signature.split()
    return signature if len(tokens) - tokens.count(MASK) >= 2 else ""


def _usual_recovery(refused: Sequence[Case]) -> Recovery | None:
    """The way out that most tasks took, if they agree on one."""
    ways: dict[Recovery, set[str]] = defaultdict(set)
    for case in refused:
        if way := _recovery(case):
            ways[way].add(case.run.task_key)
    if not ways:
        return None
    way = max(sorted(ways), key=lambda way: len(ways[way]))
    tasks, recovered = {case.run.task_key for case in refused}, set().union(*ways.values())
    return way if len(ways[way]) > len(recovered) / 2 and len(ways[way]) >= len(tasks) / 3 else None


def _recovery(case: Case) -> Recovery | None:
    refused = case.step.action
    start = case.number + 1
    later = [step.action for step in case.run.steps[start : start + 3 * _WITHIN_STEPS] if step.valid]
    asking = "asking the user, then " if later and later[0].type == REPLY else ""
    actions = [action for action in later if action.type != REPLY][:_WITHIN_STEPS]
    index = next((i for i, action in enumerate(actions) if topic_of(action) == topic_of(refused)), None)
    if index is None:
        if not actions or not _stands_in(actions[0], refused):
            return None
        return Recovery(f"{asking}`{pattern_of(actions[0])}` instead", topic_of(actions[0]))
    if actions[index].label != refused.label:
        change = _change(refused, actions[index])
        return Recovery(asking + change) if change else None
    first = [action for action in actions[:index] if action.type != SHELL or topic_of(action).isalpha()]
    if not first:
        return None
    steps = " and ".join(dict.fromkeys(f"`{pattern_of(action)}`" for action in first[-1:]))
    return Recovery(f"{steps} first, then the same action again", topic_of(first[-1]))


def _change(refused: Action, accepted: Action) -> str | None:
    if pattern_of(accepted) != pattern_of(refused):
        return f"wording it as `{pattern_of(accepted)}`"
    old, new = slots_of(refused), slots_of(accepted)
    changed = [slot for slot in sorted({*old, *new}) if old.get(slot) != new.get(slot)]
    # A text action on other objects is the next thing that the agent tried, and no cure.
    if is_phrase(refused) or not 0 < len(changed) <= 3:
        return None
    verb = "adding" if not old.keys() & changed else "changing" if new.keys() & changed else "leaving out"
    return f"{verb} {' and '.join(changed)}"


def _stands_in(action: Action, refused: Action) -> bool:
    """Whether an action of another kind does the refused one's job, going by the values that it is given."""
    if refused.type == SHELL:
        return str(refused.arguments).replace(topic_of(refused), topic_of(action)) == str(action.arguments)
    old, new = list(slots_of(refused).values()), list(slots_of(action).values())
    return bool(old) and 2 * sum(values in old for values in new) > max(len(old), len(new))
