"""Conditions in the words that one would say to an agent. `conditions` keeps the exact form, which runs."""

import re
from collections.abc import Sequence

from emg_neo4j.lessons.conditions import Clause, Condition
from emg_neo4j.lessons.situations import AGREED

# A clause as `conditions` spells it when it is true, then how to say that it is true, and that it is false.
_WORDINGS = [
    (r"(.+) is named in the last observation", r"\1 is in the last observation", r"\1 is not in the last observation"),
    (r"(.+) is named in any observation so far", r"you have seen \1", r"you have not seen \1"),
    (r"(.+) is named since the last move", r"you have seen \1 here", r"you have not seen \1 here"),
    (r"(.+) is named in the task", r"the task names \1", r"the task does not name \1"),
    (r"(<\w+>) is .*<target> of .*`(.+)`", r"you have done `\2 \1`", r"you have not just done `\2 \1`"),
    (r"(<\w+>) is .*<\w+> of .*`(.+)`", r"you have done `\2 … \1`", r"you have not just done `\2 … \1`"),
    (r'(.+) is (?:described as|said to be) "(.+)"', r"\1 is \2", r"\1 is not \2"),
    (r"the action is given (.+)", r"you pass \1", r"you leave out \1"),
    (f"the action is {AGREED}", "the user has agreed", "the user has not agreed"),
    (r"the action is preceded by (.+)", r"you have done \1", r"you have not done \1"),
    (
        r"the previous (.+) is followed by (.+)",
        r"you have done \2 since any earlier \1",
        r"no \2 followed your last \1",
    ),
    (r"(.+) is showing the word (.+)", r"\1 says \2", r"\1 does not say \2"),
    (r".+ is one where (.+) said (.+)", r"the result of \1 said \2", r"the result of \1 did not say \2"),
    (r".+ is one with (.+) of (.+)", r"you have done \1 on \2", r"you have not done \1 on \2"),
    (
        r"(.+) is one that was given to (.+) earlier",
        r"you have called \2 for that \1",
        r"you have not called \2 for that \1",
    ),
    (r"(.+) is of the form (.+)", r"\1 is shaped like \2", r"\1 is not shaped like \2"),
]
_SHORTER = [
    (r"the (`[\w.-]+`) of `(\w+?)_?(?:id|Id|ID)s?`", r"the \2's \1"),
    (r"the (?:number|value of) `", "`"),
    (r"the <target> of the last (`.+?`)", r"the object of your last \1"),
    ("is not false", "is true"),
    ("is not true", "is false"),
    ("<letters>", "abc"),
    ("<LETTERS>", "ABC"),
    ("<digits>", "123"),
]


def listed(items: Sequence[str]) -> str:
    """For example "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def circumstance(condition: Condition) -> str:
    """What is so when the condition holds."""
    return " and ".join(_said(clause, clause.true) for clause in condition)


def requirement(condition: Condition) -> str:
    """What must be so for the condition not to hold."""
    ways = " or ".join(_said(clause, not clause.true) for clause in condition)
    return f"either {ways}" if len(condition) > 1 else ways


def _said(clause: Clause, true: bool) -> str:
    text = str(clause._replace(true=true))
    for pattern, so, not_so in _WORDINGS:
        if match := re.fullmatch(pattern, str(clause._replace(true=True))):
            text = match.expand(so if true else not_so)
            break
    for pattern, shorter in _SHORTER:
        text = re.sub(pattern, shorter, text)
    return text
