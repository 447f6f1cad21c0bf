"""How an action stands to the run so far. Learning and `check` both see a step through this module alone.

A situation maps each subject to what is true of it, and the two read as a sentence: "<target>" is
"named in the last observation". A subject that is absent is unknown, so nothing is true or false of it.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from emg_neo4j.graph.actions import CALL, SHELL, Action
from emg_neo4j.graph.phrases import COMPASS, SEARCHES, Phrase, phrase_of
from emg_neo4j.graph.runs import NormalStep, Run, per_run
from emg_neo4j.lessons.privacy import is_personal
from emg_neo4j.lessons.records import Records, comparable
from emg_neo4j.lessons.sightings import descriptions, mentions, pieces_of, says, statements
from emg_neo4j.lessons.topics import Scalar, is_phrase, kind_of, slots_of, topic_of
from emg_neo4j.slots import is_identifier, is_private
from emg_neo4j.trajectory import REPLY

Situation = dict[str, frozenset[str] | float]

ACTION = "the action"
OBSERVATION = "the last observation"
PAST = "the run so far"
AGREED = "preceded by the user's go-ahead"

_AGREEMENT = re.compile(r"\b(?:yes|yep|yeah|i confirm|confirmed|go ahead|proceed|please do)\b", re.IGNORECASE)
_PLAIN_WORDS = re.compile(r"[a-z <>]+")  # no name, and no number
_DATE = re.compile(r"\d{4}([-/.])\d\d\1\d\d")
_SHAPES = {"<digits>": r"\d+", "<LETTERS>": "[A-Z]+", "<letters>": "[a-z]+"}
_SHAPE = re.compile("|".join(f"({pattern})" for pattern in _SHAPES.values()))
_LONGEST_NAME = 80  # A longer value is free text.
_SHORT = 400
_MOST_VALUES = 30
_RECENT_TOPICS = 24


class History:
    """What a run has shown so far."""

    def __init__(self, task: str, observation: str = "") -> None:
        self._task = mentions(task)
        self._first = mentions(observation)
        self._seen = set(self._task)
        self._here: set[str] = set()  # what has been mentioned since the last move
        self._last = self._result = observation
        self._agreed = False
        self._replied = True  # Until a tool has answered, what is observed may be the user's words.
        self._moved = True  # A refused action leaves the observation as it was.
        self._records = Records()
        self._past: frozenset[str] = frozenset()
        self._described: dict[str, str] = {}
        self._latest: dict[str, Action] = {}  # each topic's last accepted action, the most recent last
        self._roles: dict[str, dict[str, None]] = {}  # what each value has been in accepted actions
        self._see(observation)

    def observe(self, text: str) -> None:
        """Take in what came between two steps, such as the user's message."""
        self._see(text)
        self._agreed = _AGREEMENT.search(text[:_SHORT]) is not None

    def arrive(self, step: NormalStep) -> None:
        """Take in the observation before a step, if it is news."""
        if self._moved and step.observation not in ("", self._last, self._result):
            self.observe(step.observation)

    def push(self, step: NormalStep) -> None:
        self.arrive(step)
        action = step.action
        self._moved = step.valid
        if not step.valid:
            if action.type == CALL:
                self._seen.update(mentions(step.result) - mentions(str(step.written)))
            return
        topic = topic_of(action)
        self._latest.pop(topic, None)
        self._latest[topic] = action
        if len(self._latest) > _RECENT_TOPICS:
            del self._latest[next(iter(self._latest))]
        self._result, self._replied = step.result, action.type == REPLY
        if action.type == REPLY:
            self.observe(step.result)
            return
        if action.type == SHELL:
            # No condition reads a command's output, which can be huge.
            self._last = step.result
            return
        if len(self._past) < _MOST_VALUES:
            self._past |= {f"one with `{topic}` of {sort}" for sort in _sort_of(action.target, topic)}
            self._past |= {f'one where `{topic}` said "{state}"' for _, state in descriptions(step.result[:_SHORT])}
        if is_phrase(action):
            self._forget_what_changed(phrase_of(str(step.written)))
        self._see(step.result)
        # Where the agent is says more than the fields that the place lists.
        if not (is_phrase(action) and phrase_of(str(step.written)).is_move):
            self._records.read(step)
        for slot, values in slots_of(action).items():
            role = f"{slot} of an earlier `{topic}`" if is_phrase(action) else f"`{topic}`"
            for value in values:
                roles = self._roles.setdefault(str(value), {})
                roles.pop(role, None)
                roles[role] = None

    def situation(self, action: Action) -> Situation:
        topic = topic_of(action)
        slots = dict(islice(slots_of(action).items(), _MOST_VALUES))
        facts = {f"given {slot}" for slot in slots}
        facts.update(f"preceded by `{earlier}`" for earlier in self._latest if earlier != REPLY)
        if self._agreed:
            facts.add(AGREED)
        situation: Situation = {}
        if topic in self._latest and action.type != REPLY:
            order = list(self._latest)
            since = order[order.index(topic) + 1 :]
            situation[f"the previous `{topic}`"] = frozenset(f"followed by `{later}`" for later in since)
        if is_phrase(action):
            if preposition := action.arguments.get("preposition"):
                facts.add(f'worded with "{preposition}"')
            # What is searched for need not have been seen.
            for slot, (value,) in slots.items() if topic not in SEARCHES else ():
                situation[slot] = frozenset([*self._of_name(str(value), topic), *self._told_of(str(value), action)])
            # Where the agent is, and what it has picked up or made on the way.
            situation[PAST] = self._past
            for verb, latest in self._latest.items():
                situation[f"the <target> of the last `{verb}`"] = _sort_of(latest.target, verb)
        elif action.type == CALL:
            for slot, values in slots.items():
                self._add_argument(situation, slot, values[:_MOST_VALUES], slots)
        if action.type != SHELL:
            self._add_surroundings(situation, action)
        situation[ACTION] = frozenset(facts)
        return situation

    def _forget_what_changed(self, phrase: Phrase) -> None:
        if phrase.is_move:
            self._here = set()
        if phrase.is_move or phrase.verb == "open":
            # A direction means another way in each place, and a door is seldom named by its direction.
            for way in COMPASS.intersection(() if phrase.is_move else phrase.words) or COMPASS:
                self._described.pop(way, None)

    def _see(self, text: str) -> None:
        self._last = text
        self._seen.update(mentions(text))
        self._here.update(mentions(text))
        self._described.update(descriptions(text[:2000]))

    def _of_name(self, name: str, verb: str) -> Iterable[str]:
        """What is true of the target or destination of a text action."""
        pieces = pieces_of(name)
        if pieces <= self._seen:
            yield "named in any observation so far"
        if pieces <= mentions(self._last):
            yield "named in the last observation"
        if pieces <= self._here:
            yield "named since the last move"
        if pieces <= self._first:
            yield "named in the first observation"
        if pieces_of(kind_of(name)) <= self._task:
            yield "named in the task"
        yield from _sort_of(name, verb)
        if description := self._described.get(name) or self._described.get(name.rpartition(" ")[2]):
            yield f'described as "{description}"'
        if roles := self._roles.get(name):
            yield from (f"the {role}" for role in roles)
            yield f"last used as the {next(reversed(roles))}".replace("an earlier ", "")
            for topic, action in self._latest.items():
                if name == action.target:
                    yield f"the <target> of the last `{topic}`"
                if name == action.destination:
                    yield f"the <destination> of the last `{topic}`"

    def _told_of(self, name: str, action: Action) -> Iterable[str]:
        """What the last observation says that a thing is, as "clear", "on the table" or "on the <destination>"."""
        for state in statements(self._last[:2000]).get(name, ()):
            if action.destination and state.casefold().endswith(f" {action.destination}"):
                state = f"{state[: -len(action.destination)]}<destination>"
            if _PLAIN_WORDS.fullmatch(state):
                yield f'said to be "{state}"'

    def _add_argument(
        self, situation: Situation, slot: str, values: list[Scalar], slots: dict[str, list[Scalar]]
    ) -> None:
        amount = comparable(values[0], slot) if len(values) == 1 else None
        facts = set.intersection(*(set(self._of_value(slot, value)) for value in values))
        for other, held in slots.items():
            if other == slot:
                continue
            if other < slot and held == values and not isinstance(amount, float):
                facts.add(f"the same as {other}")
            if other < slot and len(held) == len(values) and (other + slot).count("s`") == 2:
                facts.add(f"as long as {other}")
            if len(held) == 1 and (record := self._records.of_entity.get(str(held[0]))):
                if isinstance(amount, float):
                    limits = ((k, v) for k, v in record.fields.items() if isinstance(v, float))
                    facts.update(f"above the `{name}` of {other}" for name, limit in limits if amount > limit)
                elif amount is None and all(is_identifier(str(v)) and repr(v) in record.text for v in values):
                    facts.add(f"listed in the record of {other}")
        situation[slot] = frozenset(facts)
        if isinstance(amount, float):
            if not is_personal(slot):
                situation[f"the number {slot}"] = amount
        elif not is_personal(slot) and not isinstance(values[0], float):
            terms = (comparable(value, slot) for value in values)
            situation[f"the value of {slot}"] = frozenset(term for term in terms if isinstance(term, str))
        for value in values:
            if record := self._records.of_entity.get(str(value)):
                _add_fields(situation, record.fields, f"of {slot}")

    def _of_value(self, slot: str, value: Scalar) -> Iterable[str]:
        """What is true of one value of a tool's argument."""
        text = str(value)
        if isinstance(value, bool | float) or len(text) > _LONGEST_NAME:
            return
        if isinstance(value, int) and not is_personal(slot):
            return
        if pieces_of(text) <= self._seen:
            yield "taken from an earlier result or message"
        yield from (f"one that was given to {role} earlier" for role in self._roles.get(text, ()))
        if isinstance(value, str) and (shape := _shape(text)):
            yield f'of the form "{shape}"'

    def _add_surroundings(self, situation: Situation, action: Action) -> None:
        for tool, record in self._records.of_tool.items():
            _add_fields(situation, record.fields, f"from `{tool}`")
        from_user = self._replied and not is_phrase(action)
        if not from_user and len(self._last) <= _SHORT and not self._last.startswith(("{", "[")):
            situation[OBSERVATION] = says(self._last)


def _add_fields(situation: Situation, fields: dict[str, str | float], owner: str) -> None:
    for name, value in fields.items():
        subject = f"the `{name}` {owner}"
        known = situation.get(subject)
        if isinstance(value, float):
            situation[subject] = max(value, known) if isinstance(known, float) else value
        else:
            situation[subject] = frozenset({value, *known} if isinstance(known, frozenset) else {value})


@lru_cache(maxsize=4096)
def _sort_of(name: str, verb: str) -> frozenset[str]:
    """For example 'a "mug"'. What is searched for, or given as an answer, is of no sort."""
    kind = kind_of(name)
    return frozenset() if is_private(kind, verb) else frozenset({f'a "{kind}"'})


def _shape(value: str) -> str | None:
    """For example "#<LETTERS><digits>", for a code or a date."""
    if not re.fullmatch(r"(?=.*\d)[#A-Za-z0-9_/:.-]{3,40}", value):
        return None
    if date := _DATE.fullmatch(value):
        return date[1].join(["YYYY", "MM", "DD"])
    names = list(_SHAPES)
    shape, parts = _SHAPE.subn(lambda match: names[(match.lastindex or 1) - 1], value)
    # Letters and digits that take turns make a random code, which has no form to get wrong.
    return shape if parts <= (2 if value.isalnum() else 3) else None


@per_run
def situations_of(run: Run) -> list[Situation]:
    history = History(run.task, run.steps[0].observation)
    situations = []
    for step in run.steps:
        history.arrive(step)
        situations.append(history.situation(step.action))
        history.push(step)
    return situations
