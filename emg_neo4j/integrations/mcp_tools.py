"""The tools that `emg mcp` offers. Their docstrings and field descriptions are what a model reads."""

import threading
import uuid
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from emg_neo4j.errors import InputError
from emg_neo4j.integrations.background import BackgroundLearning
from emg_neo4j.trajectory import Step, Trajectory, validated

# Memory and the readers are imported on first use, so that the handshake does not wait for numpy and the driver.
if TYPE_CHECKING:
    from emg_neo4j.memory import Memory


class Call(BaseModel):
    """A tool call. A message to the user is the call `reply` with the argument `text`."""

    # A misspelled `arguments` would otherwise be checked or stored as a call with none.
    model_config = ConfigDict(extra="forbid")

    name: str = Field(min_length=1)
    arguments: dict[str, Any] = Field(default_factory=dict)


class TakenStep(BaseModel):
    """One action that was taken, and what came of it."""

    action: str | Call = Field(description="A tool call, or a text or shell command.")
    result: Any = Field(description="What came back, word for word. After a `reply`, what the user answered.")
    observation: str | None = Field(None, description="What was seen before it, if not the previous result.")
    valid: bool | None = Field(None, description="False if it was refused. By default this is read from the result.")


class Recalled(BaseModel):
    text: str = Field(description="The guidance. It is empty when nothing applies.")
    guidance_id: str
    items: list[str] = Field(description="The ids of the workflows, lessons, corrections and strategies in it.")


class Checked(BaseModel):
    caution: Literal["refusal", "loop", "risk"] | None = Field(description="Null if nothing speaks against it.")
    reason: str
    evidence: tuple[str, ...] = Field((), description="The ids of earlier runs that show it.")


class Recorded(BaseModel):
    run_id: str
    status: Literal["stored", "stored as pending", "outcome corrected", "already stored"]


class Rewarded(BaseModel):
    reward: float
    baseline: float
    replaced: bool = Field(description="Whether this replaced earlier feedback on the same guidance.")


Task = Annotated[str | None, Field(description="The task, in the user's own words.")]
Messages = Annotated[
    list[dict[str, Any]] | None,
    Field(description="The conversation so far, as chat messages (OpenAI, Anthropic and others)."),
]
Steps = Annotated[list[TakenStep] | None, Field(description="Every step taken so far, in order.")]


class Tools:
    def __init__(self, open_memory: Callable[[], "Memory"]) -> None:
        self._open_memory = open_memory
        self._opened: tuple[Memory, BackgroundLearning] | None = None
        self._opening = threading.Lock()

    @property
    def memory(self) -> "Memory":
        return self._open()[0]

    @property
    def learning(self) -> BackgroundLearning:
        return self._open()[1]

    def recall(
        self,
        task: Task = None,
        messages: Messages = None,
        tools: Annotated[
            list[str] | None, Field(description="The names of all your tools. Advice that needs others is left out.")
        ] = None,
        max_tokens: Annotated[int, Field(ge=0, description="The most that the text may take.")] = 600,
    ) -> Recalled:
        """Get what worked and what went wrong in earlier runs of similar tasks.

        Call it before you start a task, and again if the user changes the request. Give `task` or `messages`.
        """
        if bool(task) == bool(messages):
            raise InputError("Give either `task`, the text of the task, or `messages`, the conversation so far.")
        guidance = self.memory.recall(task or messages or "", max_tokens=max_tokens, tools=tools)
        return Recalled(text=guidance.text, guidance_id=guidance.id, items=[item.id for item in guidance.items])

    def check(
        self,
        action: Annotated[str | Call, Field(description="The tool call, or text or shell command, that you intend.")],
        task: Task = None,
        steps: Steps = None,
        messages: Messages = None,
        observation: Annotated[
            str | None, Field(description="What you see now, if it is not the last step's result.")
        ] = None,
    ) -> Checked:
        """Ask whether an action is likely to be refused, repeats a loop, or made earlier runs fail. It is not run.

        Call it before an action that changes something. Give `task` and all `steps` so far (an empty list if this
        is the first), or `messages`. With neither, only mistakes that show in the action itself are found.
        """
        from emg_neo4j.integrations.checking import check_after

        proposed = validated(Step, {"action": action if isinstance(action, str) else action.model_dump()})
        if steps is None and not messages:
            caution = self.memory.check(proposed.action)
            clear = "Nothing speaks against the action itself. Give `task` and `steps` to check it in context."
        else:
            task, taken = _run_of(task, steps, messages, then=proposed)
            *taken, proposed = taken
            proposed = proposed.model_copy(update={"observation": observation or proposed.observation})
            caution = check_after(self.memory, task, taken, proposed)
            clear = "Nothing speaks against this action."
        if caution is None:
            return Checked(caution=None, reason=clear, evidence=())
        return Checked(caution=caution.kind, reason=caution.reason, evidence=caution.evidence)

    def record_run(
        self,
        task: Task = None,
        steps: Steps = None,
        messages: Messages = None,
        success: Annotated[bool | None, Field(description="Whether the task was done. Never guess.")] = None,
        reward: Annotated[float | None, Field(description="A score in place of `success`; 1 is success.")] = None,
        task_id: Annotated[str | None, Field(description="The same for every attempt at one task.")] = None,
        run_id: Annotated[str | None, Field(description="Only to give an outcome to a run already recorded.")] = None,
    ) -> Recorded:
        """Store a finished run, failed or successful, so that later runs learn from it. Nothing more is needed.

        Give `task` and `steps`, refused ones included, or `messages`. With no outcome the run is kept as pending:
        when you know how it went, call again with only its `run_id` and `success`.
        """
        if run_id and not (steps or messages):
            if success is None and reward is None:
                raise InputError("Give `success` or `reward` for this run.")
            self.memory.set_outcome(run_id, success, reward=reward)
            self.learning.request()
            return Recorded(run_id=run_id, status="outcome corrected")
        task, taken = _run_of(task, steps, messages)
        if not taken:
            raise InputError("A run needs at least one step: give `steps` or `messages`.")
        run_id = run_id or uuid.uuid4().hex
        fields = {"task": task, "steps": taken, "success": success, "reward": reward}
        run = validated(Trajectory, fields | {"task_id": task_id, "run_id": run_id})
        report = self.memory.ingest(run, pending=True)
        if run.success is not None:
            self.learning.request()
        if report.stored:
            return Recorded(run_id=run_id, status="stored as pending" if run.success is None else "stored")
        return Recorded(run_id=run_id, status="outcome corrected" if report.corrected else "already stored")

    def feedback(
        self,
        guidance_id: Annotated[str, Field(description="The id that `recall` gave.")],
        reward: Annotated[float, Field(description="How the run went: 1 for success, 0 for failure.")],
        baseline: Annotated[float | None, Field(description="The reward without guidance, if known.")] = None,
    ) -> Rewarded:
        """Say how a run that had some guidance went, so that helpful advice is served more and unhelpful less."""
        given = self.memory.feedback(guidance_id, reward, baseline)
        return Rewarded(reward=given.reward, baseline=given.baseline, replaced=given.replaced)

    def close(self) -> None:
        if self._opened:
            self.learning.wait()
            self.memory.close()

    def _open(self) -> "tuple[Memory, BackgroundLearning]":
        with self._opening:
            if self._opened is None:
                memory = self._open_memory()
                self._opened = memory, BackgroundLearning(memory)
            return self._opened


def _run_of(task: Task, steps: Steps, messages: Messages, then: Step | None = None) -> tuple[str, list[Step]]:
    """The task and its steps, however they were given. The step `then` comes last."""
    if steps and messages:
        raise InputError("Give either `steps` or `messages`, not both.")
    if messages:
        from emg_neo4j.readers.conversation import chat_turns, run_from_turns
        from emg_neo4j.readers.messages import Called

        # As a turn, the last step gets what the user said just before it as its observation.
        last = [Called(then.model_dump()["action"])] if then else []
        run = run_from_turns([*chat_turns(messages), *last], {"task": task})
        return run["task"], [validated(Step, step) for step in run["steps"]]
    if not (task and task.strip()):
        raise InputError("Give `task`, the text of the task, with `steps`; or give `messages`.")
    return task, [*(validated(Step, step.model_dump()) for step in steps or ()), *filter(None, [then])]
