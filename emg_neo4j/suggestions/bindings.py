"""Which things of the live run stand for the things of one example."""

from collections import Counter
from itertools import pairwise, product

from emg_neo4j.counterparts import counterpart
from emg_neo4j.graph.phrases import LINKS, Name, Phrase, phrase_of
from emg_neo4j.suggestions.names import SAME, Pairing, Side, holds, likeness, words_in
from emg_neo4j.suggestions.script import Script
from emg_neo4j.wording import Words, is_identifier

_LONGEST_KEY = 8


class Bindings:
    """They start from the alignment of the two tasks, and grow with each step that matches the example's."""

    def __init__(self, script: Script, task: Words) -> None:
        # A phrase that the example's task has twice may stand for two things in the live task.
        self.choices: dict[Name, list[Name]] = {}
        for name, spans in script.slots.items():
            others = (counterpart(span, script.task, task) for span in spans)
            counts = Counter(tuple(task.folded[span[0] : span[1]]) for span in others if span)
            if counts:
                self.choices[name] = [choice for choice, _ in counts.most_common()]
        # The example may go on to call "old brass key" just "brass key".
        for name, longer in product(script.slots, list(self.choices)):
            if len(name) > 1 and name != longer and holds(longer, name):
                self.choices[name] = self.choices[longer]
        if task.is_short and script.task.is_short:
            self._pair_the_rest(script, task)
        self._from_task = {name: choices[0] for name, choices in self.choices.items()}
        self._values = dict(self._from_task)
        self._claims: dict[Name, Name] = {}  # pairs of live words, and the example's thing that has them
        self._phrases: dict[tuple[Phrase, Name, Name], Phrase] = {}
        self._beside: dict[tuple[Name, Name], frozenset[str]] = {}
        source, live = script.task.content, task.content
        source -= {word for name in self.choices for word in name}
        live -= {word for choices in self.choices.values() for name in choices for word in name}
        # What the two tasks say differently, beyond the things that they name.
        self.differences = sum(word.isalpha() for word in (source - task.content) | (live - script.task.content))

    def _pair_the_rest(self, script: Script, task: Words) -> None:
        """Short tasks in other words, as "heat some egg" and "put a hot cup": what is left over goes in order."""
        taken = {word for choices in self.choices.values() for word in choices[0]}
        taken.update(goal.phrase.verb for goal in script.goals)
        rest = [word for word in task.folded if word in task.content - script.task.content - taken]
        names = sorted(script.slots.keys() - self.choices.keys(), key=script.slots.__getitem__)
        for name, word in zip(reversed(names), reversed(rest), strict=False):
            if is_identifier(name[0]) != is_identifier(word):
                break
            self.choices[name] = [(word,)]

    def name(self, name: Name, *, learned: bool = True) -> Name:
        """The live run's words for a thing, by the tasks and, if `learned`, by the steps so far."""
        values = self._values if learned else self._from_task
        bound: list[str] = []
        start = 0
        while start < len(name):
            keys = (name[start:end] for end in range(min(len(name), start + _LONGEST_KEY), start, -1))
            key = next((key for key in keys if key in values), name[start : start + 1])
            bound += values.get(key, key)
            start += len(key)
        return tuple(bound)

    def phrase(self, phrase: Phrase, place: Name = (), here: Name = ()) -> Phrase:
        """The example's command in the live run's words. Its `place` stands for `here`."""
        key = (phrase, place, here) if place in phrase.things else (phrase, (), ())
        if key not in self._phrases:
            parts = (part if link else here if part == place else self.name(part) for link, part in phrase.parts)
            self._phrases[key] = phrase_of(phrase.text(tuple(word for part in parts for word in part)))
        return self._phrases[key]

    def beside(self, line: Name, thing: Name) -> frozenset[str]:
        """The live run's words for what else a line of the example says."""
        if (line, thing) not in self._beside:
            self._beside[line, thing] = frozenset(self.name(tuple(word for word in line if word not in thing))) - LINKS
        return self._beside[line, thing]

    def asked(self, thing: Name) -> frozenset[str]:
        """The words of the live task that a thing of the example stands for."""
        found = (value for key, value in self._from_task.items() if holds(thing, key))
        return frozenset(word for value in found for word in value)

    def is_taken(self, source: Side, offered: Side) -> bool:
        """Whether a live thing already stands for another thing of the example."""
        if not self._claims:
            return False
        claims = (self._claims.get(pair) for name in offered for pair in _keys(name))
        return any(claim and not words_in(source).issuperset(claim) for claim in claims)

    def learn(self, sources: list[Side], pairing: Pairing) -> None:
        """Take in the sides of a goal, and what a live step had in their place."""
        for source, (wanted, offered) in zip(sources, pairing, strict=True):
            if likeness(wanted, offered) >= SAME:
                for pair in (pair for name in offered for pair in _keys(name)):
                    self._claim(pair if any(holds(name, pair) for name in source) else (), pair)
                continue
            key, value = _difference(*_odd_names(source, wanted, offered))
            if key and value and key not in self._from_task:
                self._values[key] = value
                self._phrases, self._beside = {}, {}
                for pair in _keys(value):
                    self._claim(key, pair)

    def _claim(self, source: Name, live: Name) -> None:
        if source:
            self._claims.setdefault(live, source)


def _keys(name: Name) -> list[Name]:
    return list(pairwise(name)) or [name]


def _odd_names(source: Side, wanted: Side, offered: Side) -> tuple[Name, Name]:
    """The names in which two sides differ: "red wire" for "terminal 1 in red wire"."""
    pairs = zip(source, wanted, strict=True)
    old = next((name for name, bound in pairs if not words_in(offered).issuperset(bound)), source[0])
    new = next((name for name in offered if not words_in(wanted).issuperset(name)), offered[0])
    # A word that the other side has in a name of its own is only worded differently.
    ours, theirs = words_in(source).difference(old), words_in(offered).difference(new)
    return tuple(word for word in old if word not in theirs), tuple(word for word in new if word not in ours)


def _difference(old: Name, new: Name) -> tuple[Name, Name]:
    """The words that differ, with one neighbour that says what they describe: "black wire", "red wire"."""
    ours = [number for number, word in enumerate(old) if word not in new]
    theirs = [number for number, word in enumerate(new) if word not in old]
    if not ours or not theirs:
        return old, new
    (start, end), (first, last) = (ours[0], ours[-1] + 1), (theirs[0], theirs[-1] + 1)
    if end < len(old) and old[end : end + 1] == new[last : last + 1]:
        return old[start : end + 1], new[first : last + 1]
    if start and first and old[start - 1] == new[first - 1]:
        return old[start - 1 : end], new[first - 1 : last]
    return old, new
