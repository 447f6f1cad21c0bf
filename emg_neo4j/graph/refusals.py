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
_QUESTIONS = {"query", "question", "q"}  # arguments
_WORD = re.compile(r"[a-z]+")

_OBSTACLE = re.compile(
    r"""\b(?:
        (?!won't)\w+n't | (?:won't|will\ not)\ (?:open|close|budge|fit|move|turn|work|start|let|allow|accept|go|come)
      | (?<!will\ )not | cannot | unable | unavailable | impossible | sorry | refuses? | aborted
      | must | needs? | needed | requires? | required | lacks? | ha(?:s|ve)\ to | missing | insufficient
      | unknown | invalid | illegal | forbidden | prohibited | declined | denied | rejected | withheld | restricted
      | expired | exceeds? | exceeded | limit\ reached | over\ .{1,30}\ limit | at\ (?:most|least) | beyond\ your
      | no\ (?:such|room|space|way|exit)
      | (?P<absence> (?:has|have|holds?|carry|contains|see|is|are|'s)\ no(?!\ (?:longer|such|room|space|way|exit)\b)
        | ^no\ .{1,40}\ (?:to|nearby|here|available|left|remaining|found|named|called|match\w*|with|in|at)
        | (?:nothing|nobody|no\ one|nowhere)\ (?:to|here|there|left|called|named|like) )
      | too\ (?:\w+\ (?:to|for)|heavy|far|dark|many|much|late|early|big|large|small|tired|weak|full)
      | (?:is|are|'s|'re|ran)\ (?:all\ )?out\ of | out\ of\ (?:stock|reach|range|bounds|order|service)
      | (?P<state> (?:is|are|'s|'re|stays|remains)\ (?:still\ |currently\ |fully\ )?
        (?:locked|blocked|closed|shut|sealed|frozen|full|busy|occupied|booked\ up|broken|jammed|stuck|offline|disabled))
      | (?:is|are|'s)\ (?:in\ use|in\ (?:the|your)\ way|sold\ out) | blocks?\ (?:the|your)\ (?:way|path)
      | already\ (?:exists?|taken|booked|reserved|used|in\ use|been)
      | (?:can|may)\ only | only\ (?:\w+\ ){0,4}(?:can|may|has|have|holds?|works?|accepts?|when|if)
    )\b""",
    re.VERBOSE,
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
_CHANGE = re.compile(r"(?<!right )(?<!just )(?<!for )\bnow\b|\bno longer (?:locked|blocked|closed|full|stuck|need|too)")
_WAY = re.compile(r"\b(?:door|gate|hatch|way|path|road|passage|bridge|exit|blocked)")
# The same in JSON: a status, or a first flag that is false and comes with its reason.
_VERDICT = re.compile(
    r"\b(?:status|result)\W+(?:failed|failure|rejected|denied|refused|declined|not[ _]found)\b"
    r"|^\W+\w+\W+false\W+(?:message|reason)\b"
)
_RESULTING_STATE = {"break": "broken", "close": "shut", "fill": "full", "freeze": "frozen", "shut": "closed"}


def is_refusal(result: str, profile: Profile = DEFAULT_PROFILE) -> bool:
    """Whether a result starts as a refusal does, whatever the action."""
    return rules_of(profile).refusal.match(result[:300].lstrip()) is not None


def shows_refusal(step: Step, action: Action, profile: Profile) -> bool:
    # What a user says back is no verdict on the reply.
    if action.type == REPLY:
        return False
    if is_refusal(step.result, profile):
        return not ran_in_part(command_of(step.action, profile) or "", step.result)
    if action.type == SHELL or len(step.result) > _BRIEF:
        return False
    text = step.result.strip().lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    if text.startswith(("{", "[")):
        return _VERDICT.search(text) is not None and not _only_asks(action, profile)
    if not _names_an_obstacle(text, step, action):
        return False
    is_look_up = action.type == CALL and "search" not in action.name and not action.arguments.keys() & _QUESTIONS
    return not _only_asks(action, profile) or (is_look_up and _UNANSWERED.search(text) is not None)


def _names_an_obstacle(text: str, step: Step, action: Action) -> bool:
    sentences = _SENTENCE_END.split(text)
    found = [*_OBSTACLE.finditer(sentences[0]), *_REMEDY.finditer(text)]
    # A result may repeat the action's own words, as in "the missing page".
    own = set(_WORD.findall(str(step.action)[:_LONGEST_ACTION].lower())) if found else set()
    obstacle = next((match for match in found if not own.issuperset(_WORD.findall(match[0]))), None)
    if (
        not obstacle
        or any(map(_DEED.match, sentences))
        or _CHANGE.search(sentences[0])
        or _is_a_sight(obstacle, action)
    ):
        return False
    told = text[: obstacle.end()]
    return "already" in told or not any(_confirms(told, verb) for verb in _WORD.findall(action.name))


def _is_a_sight(obstacle: re.Match[str], action: Action) -> bool:
    """Going somewhere or opening something shows what is there: "it is closed", "there is nothing here"."""
    is_move = phrase_of(f"{action.type} {action.target}").is_move
    if obstacle.lastgroup == "state":
        return is_move and not _WAY.search(obstacle.string[: obstacle.end()])
    return obstacle.lastgroup == "absence" and (is_move or action.type == "open")


def _confirms(text: str, verb: str) -> bool:
    """As "the chest is locked" does `lock`, and "the door opens" does `open`."""
    first, *rest = _WORD.findall(text)
    forms = {f"{verb}d", f"{verb}ed", f"{verb}{verb[-1]}ed", f"{verb[:-1]}ied", _RESULTING_STATE.get(verb)}
    return not forms.isdisjoint([first, *rest]) or f"{verb}s" in rest


def _only_asks(action: Action, profile: Profile) -> bool:
    if action.type == "get":
        return False  # in a game, "get lamp" takes it
    is_listing = action.type == CALL and not action.arguments and action.name.endswith("s")  # as `open_tickets()`
    return is_listing or bool(rules_of(profile).asking.search(action.name) or action.arguments.keys() & _QUESTIONS)
