"""Telling from a result whether its action was refused.

Some results start as only a refusal does, and the profile lists those. Others just say what is in the way, as in
"Your hands are full". Bad news from a look-up reads the same, so these count only after an attempt to change something.
"""

import re

from emg_neo4j.graph.actions import CALL, SHELL, Action, command_of
from emg_neo4j.graph.phrases import phrase_of
from emg_neo4j.graph.profile import DEFAULT_PROFILE, Profile, rules_of
from emg_neo4j.graph.shell import ran_in_part
from emg_neo4j.trajectory import REPLY, Step

_BRIEF = 200  # characters; a longer result describes something
_LONGEST_ACTION = 2000  # characters that are read
_SENTENCE_END = re.compile(r"\n|(?<=[.!?])(?<!\b[dm]r\.)(?<!\bm[rs]s\.)(?<!\bms\.) ")
_QUESTIONS = {"pattern", "prompt", "q", "query", "question", "sql"}  # arguments
_HUMP = re.compile("(?<=[a-z])(?=[A-Z])")
_WORD = re.compile(r"[a-z]+")

_OBSTACLE = re.compile(
    r"""\b(?:
        (?!won't|can't\ see)\w+n't
      | (?:won't|will\ not)\ (?:open|close|budge|fit|move|turn|work|start|let|allow|accept|go|come)
      | (?<!will\ )not | cannot | unable | unavailable | impossible | sorry | refuses? | aborted
      | must | needs? | needed | requires? | required | lacks? | ha(?:s|ve)\ to | missing | insufficient
      | unknown | invalid | illegal | forbidden | prohibited | declined | denied | rejected | withheld | restricted
      | expired | exceeds? | exceeded | limit\ reached | over\ .{1,30}\ limit | at\ (?:most|least) | beyond\ your
      | no\ (?:such|room|space|way|exit)
      | (?P<absence> (?:has|have|holds?|carry|contains|see|is|are|'s)\ no(?!\ (?:longer|such|room|space|way|exit)\b)
        | can't\ see | ^no\ .{1,40}\ (?:to|nearby|here|available|left|remaining|found|named|called|match\w*|with|in|at)
        | (?:nothing|nobody|no\ one|nowhere)\ (?:to|here|there|left|called|named|like) )
      | too\ (?:\w+\ (?:to|for)|heavy|far|dark|many|much|late|early|big|large|small|tired|weak|full)
      | (?:is|are|'s|'re|ran)\ (?:all\ )?out\ of | out\ of\ (?:stock|reach|range|bounds|order|service)
      | (?P<state> (?:is|are|'s|'re|stays|remains)\ (?:still\ |currently\ |fully\ )?
        (?:locked|blocked|closed|shut|sealed|frozen|full(?!\ of)|busy|occupied|booked\ up
          |broken|jammed|stuck|offline|disabled) )
      | (?:is|are|'s)\ (?:in\ use|in\ (?:the|your)\ way|sold\ out) | blocks?\ (?:the|your)\ (?:way|path)
      | already\ (?:exists?|taken|booked|reserved|occupied|used|in\ use|been)
      | (?:can|may)\ only | only\ (?:\w+\ ){0,4}(?:can|may|has|have|holds?|works?|accepts?|when|if)
    )\b""",
    re.VERBOSE,
)
# What only sounds like one: a path, an empty list, or word that all is well.
_HARMLESS = re.compile(
    r"\S*/\S*|^no (?:\w+ )?\w+s (?:were )?(?:found|matched|detected)|\bno [\w ]{1,30} (?:needed|required)\b"
)
# What to do about it, which may come in a later sentence.
_REMEDY = re.compile(
    r"\bfirst[.!]?$|\bbefore (?:you|\w+ing)\b|\btry again\b|\bdid you mean\b"
    r"|\bplease (?:pick|choose|provide|specify|log in|use|select)\b"
)
# Of all obstacles, those that no tool would give as an answer: it wants something done first, or knows no such record.
_UNANSWERED = re.compile(
    r"""(?:must|ha(?:s|ve)\ to|needs?\ to)\ (?:be\ \w+ed|log|sign|authenticate|verify)\b.*\b(?:before|first)\b
      | please\ (?:log|sign)\ in | ^please\ .*\ first\b | \bno\ such\b | \bdoes(?:\ not|n't)\ (?:match|exist)
      | \b(?:nobody|no\ one|no\ \w+(?<![^s]s))\ (?:called|named|match\w*|with|found)\b""",
    re.VERBOSE,
)
# How a sentence starts when it tells what was done.
_DEED = re.compile(
    r"""you\ (?!(?:are|can|cannot|could|do|have|lack|may|must|need|should|will|would|see|tr(?:y|ied)|fail(?:ed)?|\w+n't
                 |also|already|currently|first|only|still|no)\b)
      | you(?:\ are|'re)\ (?:in|at|on|inside)\ (?:the|an?)\b
      | (?!un|(?:fail|deni|reject|refus|block|declin|abort|lock|clos|expir|expect|exceed|requir|skipp|ne)ed)[a-z]+ed\b
      | (?:successfully|success|done|ok|got|took|made|built|sent|sold|bought|paid|now)\b""",
    re.VERBOSE,
)
# A clause that ends by telling it, as "booking confirmed".
_RECEIPT = re.compile(
    r"""(?:^|[,.;:!]\ ) (?:(?!\b(?:no|not|never|be|already|before|once|only|unless|until|when)\b|n't)[^,.;:!])*
    \b(?:added|booked|completed|confirmed|created|deleted|processed|removed|saved|scheduled|sent|submitted|updated
        |successful(?:ly)?) (?:[,.;:!]|$)""",
    re.VERBOSE,
)
_CHANGE = re.compile(r"(?<!right )(?<!just )(?<!for )\bnow\b|\bno longer (?:locked|blocked|closed|full|stuck|need|too)")
_WAY = re.compile(r"\b(?:door|gate|hatch|way|path|road|passage|bridge|exit|blocked)")
# The same in JSON: a status, or a first flag that is false and comes with its reason.
_VERDICT = re.compile(
    r"\b(?:status|result)\W+(?P<word>failed|failure|rejected|denied|refused|declined|not[ _]found)\b"
    r"|^\W+\w+\W+false\W+(?:message|reason)\b"
)
# For a state, the words of the actions that bring it about.
_CAUSES = {
    "broken": {"break", "crack", "smash"},
    "closed": {"end", "finish", "resolve", "shut"},
    "disabled": {"deactivate", "off", "stop", "suspend"},
    "frozen": {"freeze"},
    "full": {"fill"},
    "locked": {"secure"},
    "offline": {"disconnect", "off", "stop"},
    "shut": {"close"},
}


def is_refusal(result: str, profile: Profile = DEFAULT_PROFILE) -> bool:
    """Whether a result starts as a refusal does, whatever the action."""
    return rules_of(profile).refusal.match(result[:300].lstrip()) is not None


def shows_refusal(step: Step, action: Action, profile: Profile) -> bool:
    # What a user says back is no verdict on the reply, nor is "you are not carrying anything" on the inventory.
    if action.type in (REPLY, "inventory"):
        return False
    if is_refusal(step.result, profile):
        return not ran_in_part(command_of(step.action, profile) or "", step.result)
    text = step.result.strip() if len(step.result) <= _BRIEF else ""
    if action.type == SHELL or not text or text.startswith("["):
        return False
    text = text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    if text.startswith("{"):
        verdict = _VERDICT.search(text)
        word = verdict and (verdict["word"] or "false")
        return bool(word and not (_repeats(word, step) or _confirms(word, step, action) or _only_asks(action, profile)))
    if not _names_an_obstacle(_HARMLESS.sub("x", text), step, action):
        return False
    is_look_up = action.type == CALL and "search" not in action.name and not action.arguments.keys() & _QUESTIONS
    return not _only_asks(action, profile) or (is_look_up and _UNANSWERED.search(text) is not None)


def _names_an_obstacle(text: str, step: Step, action: Action) -> bool:
    sentences = _SENTENCE_END.split(text)
    found = [*_OBSTACLE.finditer(sentences[0]), *_REMEDY.finditer(text)]
    if not found or any(map(_DEED.match, sentences)) or _RECEIPT.search(text) or _CHANGE.search(sentences[0]):
        return False
    obstacle = next((match for match in found if not _repeats(match[0], step)), None)
    if not obstacle or _is_a_sight(obstacle, action):
        return False
    told = text[: obstacle.end()]
    return "already" in told or not _confirms(told, step, action)


def _repeats(text: str, step: Step) -> bool:
    """Whether these are only the action's own words, as "missing" is in `take missing page`."""
    return set(_WORD.findall(str(step.action)[:_LONGEST_ACTION].lower())).issuperset(_WORD.findall(text))


def _is_a_sight(obstacle: re.Match[str], action: Action) -> bool:
    """Going somewhere or opening something shows what is there: "it is closed", "there is nothing here"."""
    is_move = phrase_of(f"{action.type} {action.target}").is_move
    if obstacle.lastgroup == "state":
        return is_move and not _WAY.search(obstacle.string[: obstacle.end()])
    return obstacle.lastgroup == "absence" and (is_move or action.type == "open")


def _confirms(text: str, step: Step, action: Action) -> bool:
    """As "the chest is locked" does `lock`, and "the door opens" does `open`."""
    name = action.name if isinstance(step.action, str) else step.action.name
    verbs = set(_WORD.findall(_HUMP.sub(" ", name).lower()))
    forms = {form for verb in verbs for form in (f"{verb}d", f"{verb}ed", f"{verb}{verb[-1]}ed", f"{verb[:-1]}ied")}
    said = _WORD.findall(text)
    is_past = any(word in forms or verbs & _CAUSES.get(word, set()) for word in said)
    return is_past or any(f"{verb}s" in said[1:] for verb in verbs if verb == action.type)


def _only_asks(action: Action, profile: Profile) -> bool:
    if action.type == "get":
        return False  # in a game, "get lamp" takes it
    is_listing = action.type == CALL and not action.arguments and action.name.endswith("s")  # as `open_tickets()`
    return is_listing or bool(rules_of(profile).asking.search(action.name) or action.arguments.keys() & _QUESTIONS)
