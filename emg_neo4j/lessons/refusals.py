"""Lessons from refused actions: when the environment refuses, and what then worked."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import NamedTuple

from emg_neo4j.graph.actions import SHELL, Action
from emg_neo4j.graph.runs import NormalStep
from emg_neo4j.lessons.cases import Case, Cases
from emg_neo4j.lessons.drafts import Draft, covered, worth_telling
from emg_neo4j.lessons.machine import machine_draft
from emg_neo4j.lessons.phrasing import listed, requirement
from emg_neo4j.lessons.privacy import is_common_name, letters_of, target_of
from emg_neo4j.lessons.requests import only_looks
from emg_neo4j.lessons.search import Rule, Standard, plain_cause, separate
from emg_neo4j.lessons.signatures import MASK, in_common_words
from emg_neo4j.lessons.topics import is_phrase, name_of, pattern_of, slots_of, topic_of
from emg_neo4j.lessons.values import Finding
from emg_neo4j.slots import SHARED_BY, is_private
from emg_neo4j.text import quoted
from emg_neo4j.trajectory import REPLY

_STANDARD = Standard(precision=0.97, margin=0.5)
_ALWAYS = 0.95
_ENOUGH_TRIES = 3
_WITHIN_STEPS = 4
_MOST_RECOVERIES = 100
_SAME_LABEL = 0.75  # of the tasks that recovered one way, for it to be a button and no task's own thing
_SHRUG = re.compile(r"(?:unknown|no known|invalid) (?:action|command)|not sure (?:what|how)|understand", re.IGNORECASE)
_OFFER = re.compile(r"[.;?!] | one of")
_OFFERING = re.compile(r"similar|did you mean|one of|option|available|valid|choose|\btry\b", re.IGNORECASE)


class Recovery(NamedTuple):
    text: str
    tool: str = ""
    label: str = ""  # what was clicked, or the like, where the text has a mask in brackets


def refusal_draft(cases: Cases, findings: Sequence[Finding]) -> Draft | None:
    bad, good = cases.at(findings), cases.accepted
    refused = cases.among(bad)
    if not refused:
        return machine_draft(cases, findings)
    if not cases.recurs(findings):
        return None
    recovery = _usual_recovery(refused[:_MOST_RECOVERIES])
    is_shell = refused[0].step.action.type == SHELL
    if good:
        rules = separate(cases, bad, good, _STANDARD) or ([] if is_shell else plain_cause(cases, bad, good))
    else:
        rules = [Rule((), bad, 0)] if _never_works(cases, refused) else []
    if is_shell and not (rules or recovery):
        return machine_draft(cases, findings)
    signature = _shown(findings[0].about, refused, cases)
    answer = f" with {quoted(signature, 120)}" if signature else ""
    if rules and rules[0].condition and not _names_the_kind(signature, rules, refused[0].step):
        # Last, an "either … or" cannot be taken to reach over what follows it.
        needs = listed([requirement(condition) for condition in sorted(worth_telling(rules, bad), key=len)])
        text = f"`{cases.pattern}` works only if {needs}."
        # A message that many kinds of action get tells the agent nothing.
        if _says_why(signature):
            lead = "Otherwise:" if _is_its_cause(rules[0], bad, cases) else "It can also be refused with"
            text += f" {lead} {quoted(signature, 120)}"
    elif rules and not good:
        text = f"`{cases.pattern}` was refused{answer} every time. Find another way."
    else:
        text = f"`{cases.pattern}` can be refused{answer}" + ("" if answer.endswith('."') else ".")
    # Different causes have different cures, so one recovery would mislead.
    if recovery and len(rules) < 2 and not _follows_from(rules, recovery):
        return Draft(f"{text} What worked: {recovery.text}.", findings, rules, covered(rules) & good, [recovery.tool])
    if rules:
        return Draft(text, findings, rules, covered(rules) & good)
    if _says_why(signature):
        return Draft(text, findings)
    if cases.task_count < SHARED_BY and len(refused) >= _ENOUGH_TRIES:
        return Draft(f"{text} Check what it is given first.", findings)
    return None


def _says_why(signature: str) -> bool:
    return len(signature.replace(MASK, "").split()) > 3 and not _SHRUG.search(signature)


def _is_its_cause(rule: Rule, bad: int, cases: Cases) -> bool:
    """A hasty agent breaks several rules at once. One that brings other messages, and not always this, is theirs."""
    holds = reduce(and_, (part.cases for part in rule.parts), -1 if rule.parts else rule.cases)
    elsewhere = holds & ~cases.accepted & ~bad
    return (holds & bad).bit_count() >= _ALWAYS * bad.bit_count() or elsewhere.bit_count() < 2


def _names_the_kind(signature: str, rules: Sequence[Rule], step: NormalStep) -> bool:
    """Whether the message says what sort of id is refused, as "voucher" of "voucher_12", better than its form can."""
    forms = [clause for rule in rules for clause in rule.condition]
    if len(forms) > 1 or not forms[0].fact.startswith("of the form"):
        return False
    given = letters_of(str(slots_of(step.action).get(forms[0].subject)))
    return any(len(word) > 3 and word in given for word in letters_of(signature))


def _follows_from(rules: Sequence[Rule], recovery: Recovery) -> bool:
    """Whether the recovery adds nothing to the condition, as when it only supplies what that says is missing."""
    names = (name for rule in rules for clause in rule.condition for name in re.findall("`([^`]+)`", clause.fact))
    # An agent that went on to another record found no cure for this one's state.
    if recovery.text.startswith("changing") and any(clause.is_a_state for rule in rules for clause in rule.condition):
        return True
    return not recovery.label and any(f"`{name}" in recovery.text for name in names)


def _never_works(cases: Cases, refused: Sequence[Case]) -> bool:
    """A verb that is always refused is unknown. A tool may only have had bad arguments so far."""
    if len(refused) < max(_ENOUGH_TRIES, len(cases.all) / 2):
        return False
    tasks = len({case.run.task_key for case in refused})
    return not refused[0].step.action.tool or tasks >= SHARED_BY


def _shown(signature: str, refused: Sequence[Case], cases: Cases) -> str:
    """The refusal's words, as far as another task may see them, or nothing if too few are left."""
    if len({case.run.task_key for case in refused}) < SHARED_BY:
        signature = in_common_words(signature, refused[0].step, cases.is_vocabulary)
    tokens = signature.split()
    return signature if len(tokens) - tokens.count(MASK) >= 2 else ""


def _usual_recovery(refused: Sequence[Case]) -> Recovery | None:
    """The way out that most tasks took, if they agree on one."""
    ways: dict[Recovery, set[str]] = defaultdict(set)
    labelled: dict[Recovery, set[str]] = defaultdict(set)
    for case in refused:
        if way := _recovery(case):
            ways[way._replace(label="")].add(case.run.task_key)
            labelled[way].add(case.run.task_key)
    if not ways:
        return None
    way = max(sorted(ways), key=lambda way: len(ways[way]))
    tasks, recovered = {case.run.task_key for case in refused}, set().union(*ways.values())
    if len(ways[way]) <= len(recovered) / 2 or len(ways[way]) < len(tasks) / 4:
        return None
    enough = max(SHARED_BY, _SAME_LABEL * len(ways[way]))
    labels = (other.label for other in sorted(labelled) if other.text == way.text and len(labelled[other]) >= enough)
    label = next(labels, "") if f"[{MASK}]" in way.text else ""
    return Recovery(way.text.replace(f"[{MASK}]", f"[{label or MASK}]"), way.tool, label)


def _recovery(case: Case) -> Recovery | None:
    refused, start = case.step.action, case.number + 1
    later = [step for step in case.run.steps[start : start + 3 * _WITHIN_STEPS] if step.valid]
    asking = "asking the user, then " if later and later[0].action.type == REPLY else ""
    steps = [step for step in later if step.action.type != REPLY][:_WITHIN_STEPS]
    index = next((i for i, step in enumerate(steps) if topic_of(step.action) == topic_of(refused)), None)
    if index is None:
        if not steps or not is_common_name(steps[0]) or not _stands_in(steps[0].action, refused):
            return None
        return Recovery(f"{asking}`{pattern_of(steps[0])}` instead", topic_of(steps[0].action))
    if steps[index].action.label != refused.label:
        change = _change(case.step, steps[index])
        return Recovery(asking + change) if change else None
    first = [step for step in steps[:index] if is_common_name(step)]
    if not first:
        return None
    target = "<target>" if first[-1].action.target == refused.target else MASK
    pattern = pattern_of(first[-1], target, MASK)
    before = first[-1].action
    label = "" if is_private(target_of(first[-1]), before.name) else before.target
    return Recovery(f"`{pattern}` first, then the same action again", topic_of(before), label)


def _change(refused: NormalStep, accepted: NormalStep) -> str | None:
    if pattern_of(accepted) != pattern_of(refused):
        return f"wording it as `{pattern_of(accepted)}`"
    old, new = slots_of(refused.action), slots_of(accepted.action)
    changed = [slot for slot in sorted({*old, *new}) if old.get(slot) != new.get(slot)]
    if not 0 < len(changed) <= 3:
        return None
    # A key inside an argument may be data, so only the argument is named.
    names = listed(list(dict.fromkeys(re.sub(r"\..*`", "`", slot) for slot in changed)))
    offered = [str(value).casefold() for slot in changed for value in new.get(slot, ())]
    # What follows the first sentence may offer values; the first only repeats the refused one.
    rest = _OFFER.split(refused.result.casefold(), maxsplit=1)[1:]
    # A game may go on to describe the whole scene, which offers nothing.
    is_offer = rest and (not is_phrase(refused.action) or _OFFERING.search(refused.result))
    if offered and is_offer and all(len(value) > 2 and value in rest[0] for value in offered):
        return f"taking {names} from what the refusal offers"
    # A text action on other objects is the next thing that the agent tried, and no cure.
    if is_phrase(refused.action):
        return None
    verb = "adding" if not old.keys() & changed else "changing" if new.keys() & changed else "leaving out"
    return f"{verb} {names}"


def _stands_in(action: Action, refused: Action) -> bool:
    """Whether an action of another kind does the refused one's job, going by the values that it is given."""
    if refused.type == SHELL:
        return str(refused.arguments).replace(name_of(refused), name_of(action)) == str(action.arguments)
    if only_looks(topic_of(action)) and not only_looks(topic_of(refused)):
        return False
    old, new = list(slots_of(refused).values()), list(slots_of(action).values())
    return bool(old) and 2 * sum(values in old for values in new) > max(len(old), len(new))
