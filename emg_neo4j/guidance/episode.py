"""Help at each step of a live run."""

import json
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Self

from pydantic import Field

from emg_neo4j.errors import InputError, LimitError, NotFoundError
from emg_neo4j.graph.runs import NormalStep, Run, normalize_step
from emg_neo4j.guidance.heeding import heeded, reordered
from emg_neo4j.guidance.recall import Recaller
from emg_neo4j.guidance.values import Guidance
from emg_neo4j.lessons import Caution, Watch
from emg_neo4j.limits import MAX_STEPS
from emg_neo4j.similarity.conversation import OPENING_TURNS
from emg_neo4j.suggestions import Navigator, Suggestion
from emg_neo4j.trajectory import (
    ActionLike,
    Fields,
    Frozen,
    Name,
    Step,
    Text,
    ToolCall,
    Trajectory,
    action_of,
    validated,
)

_WEIGHED = 8  # suggestions, when another must take the place of the best


class Journal(Frozen):
    """All that an episode was told. Its state is a function of this, so another process can take it up."""

    namespace: str
    task: Text
    observation: Text | None = None
    run_id: Name
    task_id: Name = None
    tags: tuple[Text, ...] = ()
    metadata: Fields = Field(default_factory=dict)
    events: tuple[Step | Text, ...] = ()  # steps, and the user's messages

    @classmethod
    def begin(cls, **fields: Any) -> Self:
        run_id = uuid.uuid4().hex if fields.get("run_id") is None else fields["run_id"]
        return validated(cls, fields | {"run_id": run_id})

    @classmethod
    def load(cls, saved: str | bytes, namespace: str) -> Self:
        try:
            fields = json.loads(saved)
            events = [each if isinstance(each, str) else validated(Step, each) for each in fields["events"]]
        except (ValueError, TypeError, KeyError) as error:
            raise InputError("This is not a saved episode: pass what episode.dumps() returned.") from error
        journal = validated(cls, fields | {"events": ()}).model_copy(update={"events": tuple(events)})
        if journal.namespace != namespace:
            raise NotFoundError(f"This episode belongs to namespace {journal.namespace!r}, not {namespace!r}.")
        return journal


class Episode:
    """One live run. `check` and `suggest` work in memory, and nothing is stored until `finish`."""

    def __init__(self, journal: Journal, recaller: Recaller, store: Callable[[Trajectory], object]) -> None:
        if not journal.task.strip():
            raise InputError("An episode needs a task: its text, or messages in which the user has spoken.")
        self._journal = journal
        self._recaller = recaller
        self._store = store
        self._profile = recaller.shelf.space.profile_in(recaller.shelf.refresh())
        self._events: list[Step | str] = []
        self._seen: list[NormalStep | str] = []
        self._last: NormalStep | None = None
        self._turns: list[str] = []
        self._watch = Watch(journal.task, journal.observation, self._profile)
        self._navigator: Navigator | None = None
        for event in journal.events:
            self._take(event)

    @property
    def run_id(self) -> str:
        return str(self._journal.run_id)

    def check(self, action: ActionLike) -> Caution | None:
        """A warning if the action will be refused, repeats a loop, or sank similar runs."""
        return self._watch.check(action_of(action), self._recaller.shelf.catalogue.rulebook)

    def suggest(self, candidates: Sequence[ActionLike] | None = None, *, limit: int = 5) -> list[Suggestion]:
        """What to do next, best first. The first call fetches the runs to follow."""
        if self._navigator is None:
            examples = self._recaller.examples(self._query(OPENING_TURNS))
            self._navigator = Navigator(self._journal.task, self._journal.observation, examples, self._profile)
            for event in self._seen:
                _tell(self._navigator, event)
        found = self._navigator.suggest(candidates, limit)
        heed = partial(heeded, self.check, are_listed=candidates is not None)
        if not (found and heed(found[0].action)):
            return found
        found = self._navigator.suggest(candidates, max(limit, _WEIGHED), long_shots=True)
        return reordered(found, heed, self._recaller.shelf.catalogue.lessons, self._profile)[:limit]

    def record(
        self,
        action: ActionLike,
        result: object = "",
        *,
        observation: str | None = None,
        valid: bool | None = None,
        thought: str | None = None,
    ) -> None:
        """A step that was taken."""
        if len(self._events) >= 2 * MAX_STEPS:
            raise LimitError(f"This episode is over the limit of {MAX_STEPS:,} steps.")
        fields = {
            "action": action,
            "result": result,
            "observation": observation,
            "valid": valid,
            "thought": thought,
        }
        self._take(validated(Step, fields))

    def reply(self, text: str) -> None:
        """Something that the agent said to the user."""
        self.record(ToolCall.reply(text))

    def observe(self, text: str) -> None:
        """Something that the user said."""
        self._take(validated(Step, {"action": "", "result": text}).result)

    def guidance(self, *, max_tokens: int = 600, strategies: int = 3, tools: Sequence[Any] | None = None) -> Guidance:
        """Guidance for the task and all that the user has said so far."""
        is_conversation = self._turns or self._journal.observation == self._journal.task
        query = [{"role": "user", "content": self._query()}] if is_conversation else self._query()
        return self._recaller.recall(query, max_tokens, strategies, tools)

    def dumps(self) -> str:
        """The episode so far, for `memory.resume`. It is not redacted."""
        return self._journal.model_copy(update={"events": tuple(self._events)}).model_dump_json()

    def finish(self, success: bool | None = None, *, reward: float | None = None, ended: str | None = None) -> str:
        """Store the run, and return its stored id. With no outcome it is pending, until `memory.set_outcome`."""
        if not (steps := self._steps()):
            raise InputError("This episode has no steps, so there is nothing to store.")
        fields = self._journal.model_dump(include={"task", "run_id", "task_id", "tags", "metadata"})
        run = validated(Trajectory, fields | {"steps": steps, "success": success, "reward": reward, "ended": ended})
        self._store(run)
        return Run.of(run).id

    def _take(self, event: Step | str) -> None:
        self._events.append(event)
        if isinstance(event, str):
            seen: NormalStep | str = event
            self._turns.append(event)
            if len(self._turns) <= OPENING_TURNS:
                self._navigator = None  # other runs may now be the most similar
        elif event.thinking is None:
            if self._last is None and event.observation is None:
                event = event.model_copy(update={"observation": self._journal.observation})
            seen = self._last = normalize_step(event, self._last, self._profile)
        else:
            return
        self._seen.append(seen)
        _tell(self._watch, seen)
        if self._navigator:
            _tell(self._navigator, seen)

    def _query(self, turns: int | None = None) -> str:
        return " ".join(dict.fromkeys([self._journal.task, *self._turns[:turns]]))

    def _steps(self) -> list[Step]:
        """The steps as a log of the same conversation reads: a user's message is the result of the reply before it."""
        steps: list[Step] = []
        unanswered = [self._journal.observation] if self._journal.observation else []
        for event in self._events:
            if isinstance(event, Step):
                if unanswered and event.observation is None:
                    event = event.model_copy(update={"observation": "\n\n".join(dict.fromkeys(unanswered))})
                steps.append(event)
                unanswered = []
            elif steps and isinstance(steps[-1].action, ToolCall) and steps[-1].action.is_reply:
                said = "\n\n".join(filter(None, [steps[-1].result, event]))
                steps[-1] = steps[-1].model_copy(update={"result": said})
            else:
                unanswered.append(event)
        return steps


def _tell(listener: Watch | Navigator, event: NormalStep | str) -> None:
    if isinstance(event, str):
        listener.observe(event)
    else:
        listener.push(event)
