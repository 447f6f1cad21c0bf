"""The offline figures, each beside what the simplest memory would score."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing

from pydantic import Field

from emg_neo4j.corrections import correct_task
from emg_neo4j.evaluation.folds import Fold, folds_of, opening_of, replay
from emg_neo4j.graph.actions import fold as folded
from emg_neo4j.graph.actions import normalize_action
from emg_neo4j.graph.observations import observation_label
from emg_neo4j.graph.profile import DEFAULT_PROFILE, Profile
from emg_neo4j.graph.runs import NormalStep, Run
from emg_neo4j.lessons import topic_of
from emg_neo4j.memory import Memory
from emg_neo4j.progress import Progress, silent
from emg_neo4j.trajectory import REPLY, Frozen, Origins, Trajectory

_EXACT_TASK = "the same task text was seen"
_EXACT_STEP = "the same action after the same observation"
_NEAREST = "replay of the nearest success"
# Each figure's title, and what its baseline is.
_FIGURES = {
    "guided": ("New tasks that get guidance", _EXACT_TASK),
    "leaked": ("Guidance with another task's identifier", _NEAREST),
    "refusal_recall": ("Refused actions caught", _EXACT_STEP),
    "refusal_precision": ("Refusal cautions that were right", _EXACT_STEP),
    "risk_recall": ("Deciding mistakes caught", _EXACT_STEP),
    "risk_alarms": ("Risk cautions on successful steps", _EXACT_STEP),
    "next_action": ("Next action of a success suggested", _NEAREST),
    "next_kind": ("Its kind of action suggested", _NEAREST),
}
# A word with both a letter and a digit, a long number, or an e-mail address.
_IDENTIFIER = re.compile(r"[\w.+-]{1,64}@[\w.-]+\w|\b(?=\w*\d)(?=\w*[^\W\d])\w{5,}|\b\d{5,}\b")


class Figure(Frozen):
    """`hits` of `cases`, for the memory and for its baseline. A share is None when there were no cases."""

    title: str = Field(title="Title")
    share: float | None = Field(title="Share")
    hits: int = Field(title="Hits")
    cases: int = Field(title="Cases")
    baseline: str = Field(title="Baseline")
    baseline_share: float | None = Field(title="Baseline's Share")


class Evaluation(Frozen):
    tasks: int = Field(title="Tasks")
    runs: int = Field(title="Runs")
    folds: int = Field(title="Folds")
    figures: dict[str, Figure] = Field(title="Figures")


class _Scores:
    def __init__(self) -> None:
        self._counts: dict[tuple[str, str], Counter[bool]] = defaultdict(Counter)

    def add(self, figure: str, memory: bool | None, baseline: bool | None) -> None:
        """None stands for no case."""
        for side, hit in (("memory", memory), ("baseline", baseline)):
            if hit is not None:
                self._counts[figure, side][hit] += 1

    def figure(self, name: str) -> Figure:
        sides = self._counts[name, "memory"], self._counts[name, "baseline"]
        ours, theirs = (round(side[True] / side.total(), 4) if side else None for side in sides)
        title, baseline = _FIGURES[name]
        counts = {"hits": sides[0][True], "cases": sides[0].total()}
        return Figure(title=title, share=ours, baseline=baseline, baseline_share=theirs, **counts)


def evaluate(
    runs: Iterable[Trajectory],
    open_memory: Callable[[str], Memory] = Memory,
    *,
    folds: int = 3,
    profile: Profile = DEFAULT_PROFILE,
    progress: Progress = silent,
) -> Evaluation:
    """Learn from all folds of the tasks but one, and score on that one, for each fold in turn."""
    origins = Origins()
    by_id = {run.id: run for each in runs if each.success is not None for run in [Run.of(each, profile, origins)]}
    settled = [by_id[run] for run in sorted(by_id)]
    mistakes = _deciding_mistakes(settled)
    scores = _Scores()
    done = 0
    progress("Evaluating", 0, len(settled))
    with closing(folds_of(settled, folds, open_memory)) as each_fold:
        for fold in each_fold:
            judge = _Judge(fold, mistakes, scores)
            for run in fold.unseen:
                judge.score(run)
                progress("Evaluating", done := done + 1, len(settled))
    tasks = len({run.task_key for run in settled})
    figures = {name: scores.figure(name) for name in _FIGURES}
    return Evaluation(tasks=tasks, runs=len(settled), folds=min(folds, tasks), figures=figures)


def _deciding_mistakes(runs: Sequence[Run]) -> dict[str, int]:
    """For each failed run that a success of its own task explains, the accepted step that is most to blame."""
    tasks = defaultdict(list)
    for run in runs:
        tasks[run.task_key].append(run)
    return {
        correction.failed_id: edit.failed_step
        for task in tasks.values()
        for correction in correct_task(task)
        for edit in reversed(correction.key_edits[:2])
        if edit.kind in ("wrong", "extra") and edit.failed_step is not None
    }


class _Judge:
    """Scores the unseen runs of one fold."""

    def __init__(self, fold: Fold, mistakes: dict[str, int], scores: _Scores) -> None:
        self._memory, self._mistakes, self._scores = fold.memory, mistakes, scores
        self._texts = {folded(run.task) for run in fold.seen}
        self._refused = {_situation(step, run) for run in fold.seen for step in run.steps if not step.valid}
        self._blamed = {_situation(run.steps[mistakes[run.id]], run) for run in fold.seen if run.id in mistakes}
        self._successes = {run.task_key: run for run in fold.seen if run.success}
        owners = defaultdict(set)
        for run in fold.seen:
            for identifier in _IDENTIFIER.findall(_values_in(run)):
                owners[identifier].add(run.task_key)
        # What most tasks have, such as the name of a field, identifies nobody.
        common = max(2, len({run.task_key for run in fold.seen}) // 4)
        self._identifiers = {identifier for identifier, tasks in owners.items() if len(tasks) <= common}
        self._asked: set[str] = set()

    def score(self, run: Run) -> None:
        query = opening_of(run)
        guidance = self._memory.recall(query)
        similar = (self._successes.get(match.task) for match in guidance.similar)
        nearest = next(filter(None, similar), None)
        if run.task_key not in self._asked:
            self._asked.add(run.task_key)
            self._scores.add("guided", bool(guidance), folded(run.task) in self._texts)
            foreign = self._identifiers - set(_IDENTIFIER.findall(f"{query} {_values_in(run)}"))
            served = guidance.text, " ".join(str(step.written) for step in nearest.steps) if nearest else ""
            ours, theirs = (not foreign.isdisjoint(_IDENTIFIER.findall(text)) if text else None for text in served)
            self._scores.add("leaked", ours, theirs)
        replayed = iter(step for step in (nearest.steps if nearest else ()) if _is_a_move(step))
        for number, episode in replay(self._memory, run):
            step = run.steps[number]
            caution = episode.check(step.written)
            self._score_caution(run, number, caution.kind if caution else None)
            if run.success and _is_a_move(step):
                first, again = next(iter(episode.suggest(limit=1)), None), next(replayed, None)
                guesses = first and normalize_action(first.action, run.profile), again and again.action
                self._scores.add("next_action", *(guess == step.action for guess in guesses))
                kinds = (guess and topic_of(guess) for guess in guesses)
                self._scores.add("next_kind", *(kind == topic_of(step.action) for kind in kinds))

    def _score_caution(self, run: Run, number: int, caution: str | None) -> None:
        step = run.steps[number]
        situation = _situation(step, run)
        warned = caution == "refusal", situation in self._refused
        self._scores.add("refusal_precision", *(not step.valid if each else None for each in warned))
        if not step.valid:
            self._scores.add("refusal_recall", *warned)
        if run.success:
            self._scores.add("risk_alarms", caution == "risk", situation in self._blamed)
        elif self._mistakes.get(run.id) == number:
            self._scores.add("risk_recall", caution is not None, situation in self._blamed)


def _is_a_move(step: NormalStep) -> bool:
    return step.valid and step.action.type != REPLY


def _situation(step: NormalStep, run: Run) -> tuple[int, int]:
    return observation_label(step.observation, run.profile), step.action.label


def _values_in(run: Run) -> str:
    return " ".join([run.task, *(f"{step.written} {step.result[:20_000]}" for step in run.steps)])
