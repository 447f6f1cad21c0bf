"""A refusal's signature: what its message has in common with the same refusal in any other task."""

import re
from collections.abc import Callable, Iterable, Set

from emg_neo4j.graph.actions import SHELL, command_of
from emg_neo4j.graph.profile import Profile, rules_of
from emg_neo4j.graph.runs import NormalStep
from emg_neo4j.graph.shell import working_parts
from emg_neo4j.lessons.privacy import COMMON_WORDS, letters_of
from emg_neo4j.lessons.topics import NOT_FOUND, is_phrase, machine_faults, slots_of

MASK = "…"

_PASSING = re.compile(
    r"timed? ?out|rate.?limit|too many requests|temporar|try again (?:later|in)|service unavailable"
    r"|overloaded|connection (?:reset|error)",
    re.IGNORECASE,
)
_WRAPPER = re.compile(r"""^.{0,60}?(?:error|message|exception)\w*["']\s*:\s*["']|^[^"'\n]{0,20}= ?["']""")
_SENTENCE_END = re.compile(r"""(?<=[.!?])\s|\\n|\n|["']\s*(?:,\s*["']|\}|$)""")
_ENCLOSED = re.compile(r"""\[[^\]]*\]?|\{[^}]*\}?|\([^)]*\)?|"[^"]*"?|`[^`]*`?|“[^”]*”?|(?<!\w)'[^']*'?""")
_PLAIN_WORD = re.compile(r"[a-z]+(?:['\u2019_-][a-z]+)*|[A-Za-z]*(?:Error|Exception)|<[a-z]+>")
# Names that are common words too.
_SHORT_NAMES = "(?:An|Can|Do|He|Her|So)"
_HOMONYM = re.compile(rf"\b(?:Will|Don|{_SHORT_NAMES}(?= [A-Z])|(?<=[a-z] ){_SHORT_NAMES})\b(?!['\u2019]t| [Nn]ot)")
_MOST_WORDS = 24


def is_lasting_refusal(step: NormalStep) -> bool:
    """Whether the step was refused for a reason that waiting would not cure. A slow command stays slow."""
    return not step.valid and (step.action.type == SHELL or not _PASSING.search(step.result[:300]))


def signature_of(step: NormalStep, personal: Set[str], terms: Set[str], profile: Profile) -> str | None:
    """The first sentence, with all that may be one task's masked. None if the topic may not be to blame.

    `terms` are words that the run has shown in lower case, so that a capital does not make names of them.
    """
    if step.action.type == SHELL:
        return _of_command(step, profile)
    message = _WRAPPER.sub("", step.result[:400].lstrip(), count=1)
    message = _ENCLOSED.sub(MASK, _SENTENCE_END.split(message, maxsplit=1)[0])
    message = _HOMONYM.sub(MASK, message)
    return _joined(
        token if (token.lower() in terms or _is_plain(token, step)) and personal.isdisjoint(letters_of(token)) else MASK
        for token in _without_values(message, step, profile).split()[:_MOST_WORDS]
    )


def in_common_words(signature: str, step: NormalStep, is_vocabulary: Callable[[str], bool]) -> str:
    """A signature that few tasks have shown, and so may still hold their data, cut down to safe words."""
    return _joined(
        token if _is_common(token, step) or all(map(is_vocabulary, letters_of(token))) else MASK
        for token in signature.split()
    )


def _of_command(step: NormalStep, profile: Profile) -> str | None:
    """Only a lone program is to blame for its command, and not for a fault of the machine."""
    is_lone = len(working_parts(command_of(step.written, profile) or "")) == 1
    return "" if is_lone and NOT_FOUND not in step.result and not any(machine_faults(step)) else None


def _without_values(message: str, step: NormalStep, profile: Profile) -> str:
    # In "Nothing happens", even after "take nothing", the first word is the environment's own.
    opening = rules_of(profile).refusal.match(message)
    start = opening.end() if opening and opening[0].replace(" ", "").isalpha() else 0
    rest = message[start:]
    given = [(str(value), slot) for slot, values in slots_of(step.action).items() for value in values]
    for value, slot in sorted(given, key=lambda pair: -len(pair[0])):
        if value and value.casefold() in rest.casefold():
            name = slot if is_phrase(step.action) else MASK
            rest = re.sub(rf"(?<![\w<]){re.escape(value)}(?![\w>])", name, rest, flags=re.IGNORECASE)
    return message[:start] + rest


def _is_plain(token: str, step: NormalStep) -> bool:
    """A capital may mark a name, even where a sentence opens."""
    word = token.rstrip(".,:;!?")
    return bool(_PLAIN_WORD.fullmatch(word) or (_PLAIN_WORD.fullmatch(word.lower()) and _is_common(word, step)))


def _is_common(token: str, step: NormalStep) -> bool:
    """Whether it is made of the words of any program's errors, and of the action's own names."""
    unknown = set(letters_of(token)) - COMMON_WORDS
    return not unknown or unknown.issubset(letters_of(" ".join([step.action.name, *step.action.arguments])))


def _joined(tokens: Iterable[str]) -> str:
    return re.sub(f"{MASK}(?: {MASK})+", MASK, " ".join(tokens))
