"""Key edits among tool calls and text actions: what was done wrongly, in vain, in excess or not at all."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from emg_neo4j.corrections import wording
from emg_neo4j.corrections.arguments import Change, gravest_changes
from emg_neo4j.corrections.evidence import Evidence
from emg_neo4j.corrections.key_edits import KeyEdit
from emg_neo4j.corrections.similarity import action_words, as_text, without_instances, words
from emg_neo4j.corrections.steps import Steps, previous
from emg_neo4j.graph.actions import CALL, fold
from emg_neo4j.graph.runs import NormalStep
from emg_neo4j.trajectory import REPLY

_LIKELY = 0.5
_POSSIBLE = 0.4
_LOOK_UP = 0.15


class Differences:
    """In this module `i` is a step of the failed run, and `j` and `k` are steps of the successful one."""

    def __init__(self, steps: Steps, task: str, evidence: Evidence) -> None:
        self._steps, self._ours, self._theirs = steps, steps.ours, steps.theirs
        self._task = words(task)
        self._evidence = evidence
        self._shared = steps.shared()
        self._skipped = [j for j in steps.missing if steps.identity(steps.theirs[j]) not in self._shared]
        self._last_progress = max(steps.equal.values(), default=-1)

    def key_edits(self) -> Iterator[KeyEdit]:
        found = [self._left_out(j) for j in self._steps.missing]
        for j, i in self._steps.alike.items():
            found.append(self._wrong(i, j) if self._ours[i].valid else self._in_vain(i, j))
        # Once a run has gone wrong, its later differences tend to follow from that.
        ceiling = 1.0
        for edit in sorted(found, key=lambda edit: (edit.successful_step, edit.failed_step is None)):
            score = min(edit.score, ceiling)
            yield edit.model_copy(update={"score": score})
            step = self._theirs[edit.successful_step or 0]
            if score < _LIKELY:
                continue
            if step.action.type != CALL:
                ceiling = score * (0.9 if edit.failed_step is None else 0.45)
            elif self._weight(step) >= _LIKELY:
                ceiling = score * 0.9
        yield from map(self._in_excess, self._steps.extra)
        yield from self._out_of_order()

    def _weight(self, step: NormalStep) -> float:
        """How likely the step is to bear on the outcome."""
        effect = self._evidence.effect(step.action)
        named = (action_words(step.action) | words(step.action.name)) & self._task
        return effect if named or step.action.type == CALL else 0.8 * effect

    def _needed(self, j: int) -> float:
        return self._weight(self._theirs[j]) * self._evidence.need(self._steps.gist(self._theirs[j]))

    def _named(self, j: int) -> str:
        """A step of the successful run. Another task's ids and objects would mislead."""
        step = self._theirs[j]
        return wording.action(step) if self._steps.same_task else wording.code(step.action.name)

    def _order(self, j: int) -> str:
        return f"{wording.verb(self._theirs[j])} {self._named(j)}"

    def _source(self, j: int, value: object) -> str:
        """Where the successful run found a value that the failed run never saw."""
        sought = fold(without_instances(as_text(value or "")))[:100]
        if len(sought) < 4 or not self._steps.same_task or sought in self._seen:
            return ""
        for k, step in enumerate(self._theirs[:j]):
            if sought in step.result.casefold():
                between = (later for later in self._theirs[k:j] if sought in later.action.target)
                told = any(self._weight(later) >= _POSSIBLE for later in between)
                if told or k in self._steps.equal or step.action.type == REPLY:
                    break
                return f" The successful run found it with {self._named(k)}."
        return ""

    @cached_property
    def _seen(self) -> str:
        return "\n".join(step.result for step in self._ours).casefold()

    def _wrong(self, i: int, j: int) -> KeyEdit:
        ours, theirs = self._ours[i], self._theirs[j]
        gravity, changes = gravest_changes(ours.action, theirs.action, self._task)
        if ours.action.type == CALL:
            text = f"In {wording.code(ours.action.name)}, {wording.amendments(changes)}."
        else:
            text = f"{self._order(j)}, not {wording.action(ours)}."
        harm = self._evidence.harm(ours.action.label)
        if changes and self._steps.gist(ours) != self._steps.gist(theirs):
            harm = self._evidence.harm(self._steps.gist(ours))
            text += self._source(j, changes[0].new) + wording.support(self._evidence, self._steps.gist(theirs))
        score = self._needed(j) * gravity * harm
        return KeyEdit(
            kind="wrong", failed_step=i, successful_step=j, arguments=_names(changes), score=score, text=text
        )

    def _in_vain(self, i: int, j: int) -> KeyEdit:
        """The failed run tried the step, or one like it, and was refused."""
        ours, theirs = self._ours[i], self._theirs[j]
        _, changes = gravest_changes(ours.action, theirs.action, self._task)
        if not self._steps.same_task:
            changes = []
        same = self._steps.gist(ours) == self._steps.gist(theirs)
        same = same and ours.action.destination == theirs.action.destination
        score = 0.95 * self._needed(j)
        stuck = any(step.action.label == ours.action.label for step in self._ours[self._last_progress + 1 :])
        if stuck and (not changes or ours.action.type == CALL):
            # Even a look-up or a move matters if the run got no further.
            unreached = max((self._needed(k) for k in self._skipped if k > j), default=0)
            score = max(score, 0.3, unreached * (0.8 if ours.action.type == CALL else 1))
        refusal = wording.refusal(ours)
        if changes and ours.action.type == CALL:
            text = f"{wording.code(ours.action.name)} {refusal}: {wording.amendments(changes)}."
        elif changes and not same:
            text = f"{wording.action(ours)} {refusal}. {self._order(j)}."
        elif (spoiler := self._spoiler(i)) is not None:
            edit = self._in_excess(spoiler)
            text = f"{edit.text} After it, {wording.code(ours.action.name)} {refusal}."
            return edit.model_copy(update={"score": max(score, edit.score), "text": text, "successful_step": j})
        elif (k := self._precondition(i, j)) is not None:
            text = f"{self._order(k)} first: without it, {wording.action(ours)} {refusal}."
            if k in self._skipped and self._weight(self._theirs[k]) >= _POSSIBLE:
                return KeyEdit(kind="missing", failed_step=i, successful_step=k, score=score, text=text)
            changes = []
        else:
            worked = f"{self._named(j)} worked" if changes else "It worked"
            text = f"{wording.action(ours)} {refusal}. {worked} in the successful run."
        return KeyEdit(
            kind="refused",
            failed_step=i,
            successful_step=j,
            arguments=_names(changes),
            score=score,
            text=text,
        )

    def _precondition(self, i: int, j: int) -> int | None:
        """The step that made `j` work in the successful run, and that did not come before `i`."""
        about = words(without_instances(self._theirs[j].action.target)) or action_words(self._theirs[j].action)
        about = frozenset(word for word in about if len(word) > 3) or about
        for k in reversed(self._skipped):
            step = self._theirs[k]
            related = about & (action_words(step.action) | words(step.result))
            if k < j and related and self._weight(step) >= _POSSIBLE:
                return k
        mine, theirs = previous(self._ours, i), previous(self._theirs, j)
        if theirs is None:
            return None
        step = self._theirs[theirs]
        done = mine is not None and self._steps.identity(self._ours[mine]) == self._steps.identity(step)
        # A move can be what a text action needs, but no look-up makes a call work.
        return None if done or (step.action.type == CALL and self._weight(step) < _LOOK_UP) else theirs

    def _spoiler(self, i: int) -> int | None:
        """A needless call that changed the thing that `i` was then refused on."""
        about = action_words(self._ours[i].action)
        for earlier in self._steps.extra:
            step = self._ours[earlier]
            changed = step.action.type == CALL and self._weight(step) >= _LIKELY
            if earlier < i and changed and about & action_words(step.action):
                return earlier
        return None

    def _left_out(self, j: int) -> KeyEdit:
        step = self._theirs[j]
        score = 0.95 * self._needed(j)
        if self._steps.identity(step) in self._shared:
            text, score = f"{self._order(j)} again: the successful run did so more often.", 0.3 * score
        else:
            text = f"{self._order(j)}: the failed run never did.{self._source(j, step.action.target)}"
            text += wording.support(self._evidence, self._steps.gist(step))
        return KeyEdit(kind="missing", successful_step=j, score=score, text=text)

    def _in_excess(self, i: int) -> KeyEdit:
        step = self._ours[i]
        is_call = step.action.type == CALL
        told = f"Do not {'call ' * is_call}{wording.action(step)}"
        # A needless call stays on record. A needless move can mostly be undone, unless it ended the run.
        score = self._weight(step) * (0.9 if is_call or i == len(self._ours) - 1 else 0.45)
        if self._steps.identity(step) in self._shared:
            text, score = f"{told} again: the successful run did so less often.", 0.5 * score
        else:
            support = wording.support(self._evidence, self._steps.gist(step))
            text = f"{told}: the successful run did not.{support}"
            score *= self._evidence.harm(self._steps.gist(step))
        return KeyEdit(kind="extra", failed_step=i, score=score, text=text)

    def _out_of_order(self) -> Iterator[KeyEdit]:
        """Changes that both runs made, the other way round, where one can bear on the other."""
        changing = [(i, j) for j, i in self._steps.equal.items() if self._weight(self._ours[i]) >= _POSSIBLE]
        for (i, j), (later, k) in pairwise(changing):
            early, late = self._ours[i], self._ours[later]
            if k > j or (early.action.name == late.action.name and early.result == self._theirs[j].result):
                continue
            related = action_words(early.action) & action_words(late.action)
            yield KeyEdit(
                kind="order",
                failed_step=i,
                successful_step=k,
                score=(0.4 if related else 0.25) * self._evidence.need(self._steps.gist(late)),
                text=f"{self._order(k)} before {self._named(j)}: the failed run did the reverse.",
            )


def _names(changes: list[Change]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(change.argument for change in changes))
