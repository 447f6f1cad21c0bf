"""Tasks that list their own steps, a sentence for each. The examples show which command a sentence calls for."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from emg_neo4j.graph.phrases import Name, Phrase, lines_of, phrase_of
from emg_neo4j.slots import SHARED_BY
from emg_neo4j.suggestions.script import Script

_IDLE = ""  # the verb of a sentence that calls for nothing
_LISTED = 0.75  # of a run's steps, for its task to count as listing them
_FEWEST_STEPS = 3
_SMOOTHING = 0.1
_SURELY_IDLE = 0.98
_AHEAD = 3  # sentences: the first may call for nothing after all
_LONGEST_TASK = 60  # sentences


class Orders:
    """It has a say only if several examples did as their tasks said, and these said different things."""

    def __init__(self, task: str, scripts: Sequence[Script]) -> None:
        readings = {script.text: (script.id, read) for script in scripts if (read := _reading(script))}
        courses = {tuple(verb for _, verb in read if verb) for _, read in readings.values()}
        self._words: dict[str, Counter[str]] = defaultdict(Counter)
        self._runs: dict[str, list[str]] = defaultdict(list)
        self._pending: list[tuple[Name, dict[str, float]]] = []
        if len(courses) < SHARED_BY or 4 * len(readings) < len({script.text for script in scripts}):
            return
        for run, read in readings.values():
            for cues, verb in read:
                self._words[verb].update(cues)
                self._runs[verb].append(run)
        sentences = ((sentence, self._chances(sentence)) for sentence in _sentences(task))
        self._pending = [(sentence, chances) for sentence, chances in sentences if chances[_IDLE] < _SURELY_IDLE]

    def push(self, phrase: Phrase) -> None:
        """Take in a step that was not refused. One that the next sentence did not call for was a detour."""
        for number, (sentence, chances) in enumerate(self._pending[:_AHEAD]):
            if _place_in(sentence, phrase) is not None and chances.get(phrase.verb, 0) > 0.01 * number:
                del self._pending[: number + 1]
                return

    def votes(self, candidates: Iterable[str]) -> Iterator[tuple[str, float, str]]:
        """The candidates that the next sentence may mean, or if there are none, those after it."""
        texts = list(candidates) if self._pending else []
        for sentence, chances in self._pending[:_AHEAD]:
            fits = {text: fit for text in texts if (fit := _fit(sentence, phrase_of(text), chances))}
            total = sum(fits.values())
            yield from ((text, fit / total, self._runs[phrase_of(text).verb][0]) for text, fit in fits.items())
            if fits:
                return

    def _chances(self, sentence: Name) -> dict[str, float]:
        """Naive Bayes over the sentence's words."""
        known = {word for counts in self._words.values() for word in counts}
        logs = {
            verb: math.log(len(self._runs[verb]))
            + sum(
                math.log((counts[word] + _SMOOTHING) / (counts.total() + _SMOOTHING * len(known)))
                for word in sorted(known.intersection(sentence))
            )
            for verb, counts in self._words.items()
        }
        odds = {verb: math.exp(log - max(logs.values())) for verb, log in logs.items()}
        return {_IDLE: 0.0} | {verb: each / sum(odds.values()) for verb, each in odds.items()}


def _sentences(task: str) -> tuple[Name, ...]:
    return lines_of(task.replace("'s ", " "))[:_LONGEST_TASK]


def _fit(sentence: Name, phrase: Phrase, chances: dict[str, float]) -> float:
    """The chance of the verb, the more so the more of the sentence the command repeats."""
    if phrase.verb not in chances or _place_in(sentence, phrase) is None:
        return 0.0
    named = len(phrase.content.intersection(sentence))
    return math.sqrt(chances[phrase.verb] + 1e-4) * 3.0 ** (named - (len(phrase.content) - named))


def _place_in(sentence: Name, phrase: Phrase) -> int | None:
    """Where the sentence names the command's first thing."""
    thing = phrase.things[0] if phrase.things else (phrase.verb,)
    return next((start for start in range(len(sentence)) if sentence[start : start + len(thing)] == thing), None)


@lru_cache(maxsize=1024)
def _reading(script: Script) -> list[tuple[frozenset[str], str]]:
    """Each sentence's words but for its things, with the verb of its step. Nothing, unless the task lists its steps."""
    sentences = _sentences(script.text)
    phrases = [phrase for step in script.steps if not (phrase := phrase_of(str(step.written))).is_look]
    steps: dict[int, Phrase] = {}
    for phrase in phrases:
        later = range(max(steps, default=-1) + 1, len(sentences))
        if (number := next((n for n in later if _place_in(sentences[n], phrase) is not None), None)) is not None:
            steps[number] = phrase
    if len(steps) < max(_FEWEST_STEPS, _LISTED * len(phrases)):
        return []
    things = frozenset().union(*(phrase.content for phrase in phrases if not phrase.is_move))
    return [(frozenset(line) - things, steps[n].verb if n in steps else _IDLE) for n, line in enumerate(sentences)]
