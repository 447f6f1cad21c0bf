"""Key edits among tool calls and text actions: what was done wrongly, in vain, in excess or not at all."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from itertools import pairwise

from emg_neo4j.corrections import wording
from emg_neo4j.corrections.arguments import changes, gravity
from emg_neo4j.corrections.evidence import Evidence
from emg_neo4j.corrections.key_edits import KeyEdit
from emg_neo4j.corrections.similarity import action_words, gist, similarity, words
from emg_neo4j.graph.actions import CALL, SHELL, Action
from emg_neo4j.graph.runs import NormalStep, Run
from emg_neo4j.trajectory import REPLY

CHANGES_SOMETHING = 0.6
# Once a run has gone wrong, its later differences tend to follow from that.
_LATER = 0.85
# A step is compared with this many of the other run's steps of its kind, which keeps long runs quick.
_MOST_COMPARED = 200


class Differences:
    """Two runs' steps, paired first where they are equal and then where they are alike.

    Runs of different tasks rightly differ in ids and objects, so their steps are equal if their kinds are.
    """

    def __init__(self, failed: Run, successful: Run, evidence: Evidence, *, same_task: bool) -> None:
        self._ours, self._theirs = failed.steps, successful.steps
        self._evidence, self._same_task = evidence, same_task
        self._task = words(failed.task)
        self._extra, self._missing = _acting(failed, valid=True), _acting(successful, valid=True)
        self._refused = _acting(failed, valid=False)
        self._done = {self._identity(self._ours[i].action) for i in self._extra}
        self._equal = self._pair_equal()

    def key_edits(self) -> Iterator[KeyEdit]:
        wrong = self._pair_alike(self._extra)
        tried = self._pair_alike(self._refused)
        discount = 1.0
        for j in sorted([*wrong, *tried, *self._missing]):
            if j in wrong:
                edit = self._wrong(wrong[j], j)
            else:
                edit = self._in_vain(tried[j], j) if j in tried else self._left_out(j)
            yield edit.model_copy(update={"score": edit.score * discount})
            discount *= _LATER if edit.score >= CHANGES_SOMETHING else 1
        yield from map(self._in_excess, self._extra)
        yield from self._out_of_order()

    def _identity(self, action: Action) -> Hashable:
        return action.label if self._same_task else action.name

    def _gist(self, action: Action) -> Hashable:
        return gist(action) if self._same_task else action.name

    def _pair_equal(self) -> list[tuple[int, int]]:
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for j in self._missing:
            waiting[self._identity(self._theirs[j].action)].append(j)
        pairs = [
            (i, queue.popleft())
            for i in self._extra
            if (queue := waiting.get(self._identity(self._ours[i].action)))
        ]
        self._extra = sorted(set(self._extra) - {i for i, _ in pairs})
        self._missing = sorted(set(self._missing) - {j for _, j in pairs})
        if not self._same_task:
            self._extra = [i for i in self._extra if self._ours[i].action.name not in waiting]
            self._missing = [j for j in self._missing if self._theirs[j].action.name not in self._done]
        return pairs

    def _pair_alike(self, ours: list[int]) -> dict[int, int]:
        """Take the most alike pairs out of `ours` and the missing steps. Maps their step to ours."""
        candidates = sorted(
            (-alike, j, -i)
            for i in ours[-_MOST_COMPARED:]
            for j in self._missing[-_MOST_COMPARED:]
            if (alike := similarity(self._ours[i].action, self._theirs[j].action))
            and self._identity(self._theirs[j].action) not in self._done
        )
        pairs: dict[int, int] = {}
        for _, j, later in candidates:
            if j not in pairs and -later in ours:
                pairs[j] = -later
                ours.remove(-later)
                self._missing.remove(j)
        return pairs

    def _weight(self, step: NormalStep) -> float:
        """How likely the step is to bear on the outcome."""
        effect = self._evidence.effect(step.action)
        if step.action.type == CALL or (action_words(step.action) | words(step.action.name)) & self._task:
            return effect
        return 0.8 * effect

    def _needed(self, j: int) -> float:
        step = self._theirs[j]
        return self._weight(step) * self._evidence.need(self._gist(step.action))

    def _named(self, step: NormalStep) -> str:
        """A step of the successful run. Another task's ids and objects would mislead."""
        return wording.action(step) if self._same_task else wording.code(step.action.name)

    def _wrong(self, i: int, j: int) -> KeyEdit:
        ours, theirs = self._ours[i], self._theirs[j]
        found = changes(ours.action, theirs.action)
        weighed = sorted(((gravity(c, ours.action, self._task), c) for c in found), key=lambda pair: -pair[0])
        grave = [change for weight, change in weighed if weight == weighed[0][0]]
        score = self._needed(j) * weighed[0][0] if weighed else 0.0
        return KeyEdit(
            kind="wrong",
            failed_step=i,
            successful_step=j,
            arguments=tuple(dict.fromkeys(change.argument for change in grave)),
            score=score * self._evidence.harm(ours.action.label),
            text=wording.replacement(ours, theirs, grave)
            + wording.support(self._evidence, theirs.action.label),
        )

    def _in_vain(self, i: int, j: int) -> KeyEdit:
        ours, theirs = self._ours[i], self._theirs[j]
        found = changes(ours.action, theirs.action) if self._same_task else []
        score = 0.95 * self._needed(j)
        if ours.action.type == CALL and not any(
            step.valid and step.action.name == ours.action.name for step in self._ours[i:]
        ):
            score = max(score, 0.3)  # Even a look-up matters if the run never got it to work.
        text = f"{wording.action(ours)} {wording.refusal(ours)}."
        before = _previous(self._theirs, j)
        mine = _previous(self._ours, i)
        if found:
            text += " " + wording.replacement(ours, theirs, found).replace(
                f", not {wording.action(ours)}", ""
            )
        elif before and (not mine or self._identity(mine.action) != self._identity(before.action)):
            text += f" It worked in the successful run, right after {self._named(before)}."
        else:
            text += " It worked in the successful run."
        arguments = tuple(dict.fromkeys(change.argument for change in found))
        return KeyEdit(
            kind="refused", failed_step=i, successful_step=j, arguments=arguments, score=score, text=text
        )

    def _left_out(self, j: int) -> KeyEdit:
        step = self._theirs[j]
        told = f"{wording.verb(step).capitalize()} {self._named(step)}"
        score = 0.95 * self._needed(j)
        if self._identity(step.action) in self._done:
            text, score = f"{told} again: the successful run did so more often.", 0.3 * score
        else:
            text = f"{told}: the failed run never did."
            text += wording.support(self._evidence, self._identity(step.action))
        return KeyEdit(kind="missing", successful_step=j, score=score, text=text)

    def _in_excess(self, i: int) -> KeyEdit:
        step = self._ours[i]
        told = f"Do not {wording.verb(step)} {wording.action(step)}".replace("not do `", "not `", 1)
        # A needless call stays on record. A needless move in a game can mostly be undone.
        score = self._weight(step) * (0.9 if step.action.type == CALL or i == len(self._ours) - 1 else 0.45)
        if any(self._ours[k].action.label == step.action.label for k, _ in self._equal):
            text, score = f"{told} again: the successful run did so less often.", 0.4 * score
        else:
            text = f"{told}: the successful run did not."
            text += wording.support(self._evidence, self._identity(step.action))
            score *= self._evidence.harm(self._gist(step.action))
        return KeyEdit(kind="extra", failed_step=i, score=score, text=text)

    def _out_of_order(self) -> Iterator[KeyEdit]:
        """Changes that both runs made, the other way round, where one can bear on the other."""
        changing = [pair for pair in self._equal if self._weight(self._ours[pair[0]]) >= 0.4]
        for (i, j), (later_i, later_j) in pairwise(changing):
            early, late = self._ours[i], self._ours[later_i]
            independent = (
                early.action.type == CALL
                and early.action.name == late.action.name
                and early.result == self._theirs[j].result
            )
            if later_j < j and not independent:
                related = action_words(early.action) & action_words(late.action)
                text = f"{wording.verb(late).capitalize()} {wording.action(late)} before {wording.action(early)}."
                yield KeyEdit(
                    kind="order",
                    failed_step=i,
                    successful_step=later_j,
                    score=0.4 if related else 0.25,
                    text=text,
                )


def _acting(run: Run, *, valid: bool) -> list[int]:
    steps = enumerate(run.steps)
    return [
        number for number, step in steps if step.valid == valid and step.action.type not in (REPLY, SHELL)
    ]


def _previous(steps: tuple[NormalStep, ...], number: int) -> NormalStep | None:
    return next((step for step in reversed(steps[:number]) if step.valid and step.action.type != REPLY), None)
