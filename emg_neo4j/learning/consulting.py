"""Having an LLM map runs, induce strategies and reword lessons, and keeping what it said.

Its path for a run is kept on the Run. Any other reply is a Reply node, whose id covers the text and the runs that the
LLM was shown, and which is deleted once that id no longer comes up. So a forgotten run takes its replies with it.
Kept replies apply to every later `learn`, with an endpoint or without.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Self

from emg_neo4j.graph.runs import Run
from emg_neo4j.learning.learner import Learner
from emg_neo4j.learning.llm import Llm
from emg_neo4j.lessons import Lesson
from emg_neo4j.store.database import Row
from emg_neo4j.store.namespace import Transaction
from emg_neo4j.store.runs import load_runs
from emg_neo4j.strategies import StrategySettings, replies
from emg_neo4j.strategies.induction import Decision, Strategy
from emg_neo4j.strategies.method import Method
from emg_neo4j.strategies.paths import move_id
from emg_neo4j.strategies.votes import Tally
from emg_neo4j.text import canonical_json, digest, excerpt

_PAGE = 100


@dataclass
class Verdicts:
    """Strategies and lessons as the LLM has left them."""

    strategies: list[Strategy]
    decisions: dict[str, Decision]
    wordings: dict[str, str] = field(default_factory=dict)  # by lesson
    replies: set[str] = field(default_factory=set)  # those still in use


class Consultant:
    def __init__(self, learner: Learner, method: Method, settings: StrategySettings) -> None:
        self._learner = learner
        self._method = method
        url, model = settings.llm_url, settings.llm_model
        self._llm = Llm(url, model, settings.llm_key, learner.skipped) if url and model else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._llm:
            self._llm.close()

    def read_runs(self) -> None:
        """Have the LLM map the runs that it has not yet, and queue what rests on them."""
        learner, llm = self._learner, self._llm
        if llm is None:
            return
        learner.write(lambda transaction: transaction.queue("induce", ["all"]))
        asked = {"machine": self._method.machine_key, "model": llm.model, "limit": _PAGE}
        after, done = "", 0
        while not llm.outage and (ids := learner.space.column("strategies/unread", after=after, **asked)):
            for run in load_runs(learner.space, ids, learner.state.profile).values():
                learner.progress("Asking the LLM for paths", done, None)
                machine = self._method.machine_for(run)
                read = partial(replies.states_in, run=run, machine=machine)
                question, shape = replies.mapping_question(run, machine), replies.path_shape(tuple(machine.states))
                if states := llm.ask(replies.MAPPING, question, shape, read):
                    row = {"id": run.id, "llm_machine": asked["machine"], "llm_model": llm.model, "llm_states": states}
                    learner.write(partial(_keep_states, run, row))
                done += 1
            after = ids[-1]

    def review(
        self,
        drafts: Sequence[Strategy],
        decisions: Mapping[str, Decision],
        tallies: Sequence[Tally],
        lessons: Sequence[Lesson],
        kept: Mapping[str, Row],
    ) -> Verdicts:
        verdicts = Verdicts(list(drafts), dict(decisions))
        if self._llm or kept:
            self._review_strategies(verdicts, {tally.id: tally for tally in tallies}, kept)
            for number, lesson in enumerate(lessons):
                self._progress("Asking the LLM to reword lessons", number, len(lessons))
                if text := self._wording(lesson, kept, verdicts):
                    verdicts.wordings[lesson.id] = text
        return verdicts

    def _review_strategies(self, verdicts: Verdicts, tallies: Mapping[str, Tally], kept: Mapping[str, Row]) -> None:
        accepted: dict[str, Strategy] = {}
        for number, draft in enumerate(verdicts.strategies):
            self._progress("Asking the LLM for strategies", number, len(verdicts.strategies))
            older = [each for each in verdicts.strategies[:number] if each.id in accepted]
            reply = self._verdict(draft, tallies, older, kept, verdicts)
            if reply is None:
                accepted[draft.id] = draft
                continue
            reason = f"the LLM: {excerpt(reply.reason, 400)}"
            if reply.decision == "skip":
                decision = Decision("skip", reason)
            elif reply.decision == "update" and reply.target in accepted:
                accepted[reply.target] = replies.merged(accepted[reply.target], replies.reworded(draft, reply))
                decision = Decision("update", reason, reply.target)
            else:
                accepted[draft.id] = replies.reworded(draft, reply)
                decision = Decision("create", reason, draft.id)
            verdicts.decisions |= dict.fromkeys(draft.moves, decision)
        verdicts.strategies = list(accepted.values())

    def _verdict(
        self,
        draft: Strategy,
        tallies: Mapping[str, Tally],
        older: list[Strategy],
        kept: Mapping[str, Row],
        verdicts: Verdicts,
    ) -> replies.StrategyReply | None:
        examples = _examples(draft, tallies)
        key = digest("strategy", draft.id, draft.text, draft.errors, examples)
        text = kept.get(key, {}).get("text")
        if llm := self._to_ask(kept.get(key)):
            runs = list(load_runs(self._learner.space, examples, self._learner.state.profile).values())
            question = replies.inducing_question(draft, [tallies[move] for move in draft.moves], runs, older)
            check = partial(replies.checked_strategy, draft=draft, runs=runs, older=older)
            text = self._keep(key, llm, llm.ask(replies.INDUCING, question, replies.StrategyReply, check)) or text
        verdicts.replies.add(key)
        return replies.StrategyReply.model_validate_json(text) if text else None

    def _wording(self, lesson: Lesson, kept: Mapping[str, Row], verdicts: Verdicts) -> str | None:
        key = digest("lesson", lesson.id, lesson.text)
        text: str | None = kept.get(key, {}).get("text")
        if llm := self._to_ask(kept.get(key)):
            question = canonical_json({"lesson": lesson.text})
            check = partial(replies.wording_in, original=lesson.text)
            text = self._keep(key, llm, llm.ask(replies.REWORDING, question, replies.WordingReply, check)) or text
        verdicts.replies.add(key)
        return text

    def _to_ask(self, kept: Row | None) -> Llm | None:
        return self._llm if self._llm and (kept is None or kept["model"] != self._llm.model) else None

    def _keep(self, key: str, llm: Llm, text: str | None) -> str | None:
        """Each reply is stored as it comes, so an interruption wastes none."""
        if text:
            node = {"id": key, "model": llm.model, "text": text}
            self._learner.write(lambda transaction: transaction.put("reply", [node]))
        return text

    def _progress(self, title: str, done: int, total: int) -> None:
        if self._llm:
            self._learner.progress(title, done, total)


def _examples(draft: Strategy, tallies: Mapping[str, Tally]) -> list[str]:
    """A run that speaks for the strategy, and a failed one that did something else in the same situation."""
    leads = (tallies[move] for move in draft.moves)
    rivals = (tallies.get(move_id(each.machine, each.after, other)) for each in leads for other in sorted(each.instead))
    failed = [run for tally in rivals if tally for run in tally.samples.get("lost", ())]
    return list(dict.fromkeys([draft.supporting[0], *failed[:1]]))


def _keep_states(run: Run, row: Row, transaction: Transaction) -> None:
    transaction.run("strategies/update", kind="run", nodes=[row])
    transaction.run("strategies/set_took", runs=[(run.id, None)])
    borrowers = (task["id"] for task in transaction.run("learn/linked_from", ids=[run.task_key]) if task["borrows"])
    transaction.queue("path", [run.task_key, *borrowers])
