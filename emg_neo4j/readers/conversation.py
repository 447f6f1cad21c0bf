"""From the turns of a conversation to the steps of a run: the core that every chat-like format shares."""

from collections.abc import Iterable
from typing import Any

from emg_neo4j.errors import InputError, LimitError
from emg_neo4j.graph.actions import hands_in
from emg_neo4j.limits import MAX_STEPS
from emg_neo4j.readers.messages import Called, Returned, Said, Turn, turns_of
from emg_neo4j.readers.transcripts import with_written_calls
from emg_neo4j.trajectory import REPLY, ToolCall, Trajectory, validated


def user_turns(messages: Iterable[Any]) -> list[str]:
    """What the user has said so far. Tool results and a simulator's stop markers are not speech."""
    said = (turn for turn in chat_turns(messages) if isinstance(turn, Said))
    return [turn.text for turn in said if turn.by == "user" and turn.text]


def trajectory_from_messages(messages: Iterable[Any], **fields: Any) -> Trajectory:
    """The run that a conversation holds. `fields` are the run's other fields, such as `success`."""
    run = run_from_turns(chat_turns(messages), fields)
    if not run["steps"]:
        raise InputError("the conversation has no steps: the assistant neither replied nor called a tool")
    return validated(Trajectory, run)


def chat_turns(messages: Iterable[Any]) -> list[Turn]:
    return with_written_calls(turns_of([messages] if isinstance(messages, str | dict) else messages))


def run_from_turns(turns: Iterable[Turn], fields: dict[str, Any]) -> dict[str, Any]:
    """A run in the native format. Unless `fields` states the task, it is the user's opening."""
    steps = _Steps()
    for turn in turns:
        steps.add(turn)
    steps.close()
    task = fields.get("task") or steps.opening
    if steps.done and not task:
        raise InputError('no task: the run has neither a user message nor a "task" field')
    return {**fields, "task": task, "steps": steps.done}


class _Steps:
    def __init__(self) -> None:
        self.done: list[dict[str, Any]] = []
        self.opening: str | None = None
        self._heard: list[str] = []  # from the user, since the last step
        self._spoken: list[Said] = []  # by the assistant: a reply, unless a call follows
        self._waiting: list[tuple[Called, dict[str, Any]]] = []  # the latest calls, until they return
        self._by_id: dict[str | None, dict[str, Any]] = {}
        self._answering: dict[str, Any] | None = None  # the latest step, if it is a reply
        self._calling = False

    def add(self, turn: Turn) -> None:
        if isinstance(turn, Called):
            self._call(turn)
        elif isinstance(turn, Returned):
            self._return(turn)
        elif turn.by == "user":
            self._hear(turn.text)
        elif turn.text:
            self._spoken.append(turn)

    def close(self) -> None:
        self._reply()
        for step in self.done:
            step["result"] = "\n\n".join(filter(None, step["result"]))
        if not self.done:
            return
        last = self.done[-1]
        if self._spoken:
            last["thought"] = "\n".join(filter(None, [last["thought"], *(said.text for said in self._spoken)]))
        if last.get("valid") is False and _hands_in(last["action"]):
            del last["valid"]

    def _step(self, action: Any, thoughts: list[Said]) -> dict[str, Any]:
        if len(self.done) == MAX_STEPS:
            raise LimitError(f"the run's steps are over the limit of {MAX_STEPS:,}")
        step = {"action": action, "result": [], "thought": "\n".join(said.text for said in thoughts) or None}
        if self._heard:
            step["observation"] = "\n\n".join(self._heard)
            if not self.done:
                self.opening = step["observation"]
        self._heard, self._spoken, self._answering = [], [], None
        self.done.append(step)
        return step

    def _reply(self) -> None:
        if texts := [said.text for said in self._spoken if said.by == "assistant"]:
            action = {"name": REPLY, "arguments": {"text": "\n\n".join(texts)}}
            self._answering = self._step(action, [said for said in self._spoken if said.by == "thought"])

    def _hear(self, text: str) -> None:
        self._calling = False
        if not self.done and not self._heard:
            self._spoken = []  # a greeting
        self._reply()
        if self._answering is not None:
            self._answering["result"].append(text)
        elif text:
            self._heard.append(text)
        if self.done and not self.opening:
            self.opening = text

    def _call(self, call: Called) -> None:
        if not self._calling:
            self._waiting, self._calling = [], True
        step = self._by_id[call.id] = self._step(call.action, self._spoken)
        self._waiting.append((call, step))

    def _return(self, result: Returned) -> None:
        self._calling = False
        step = self._caller(result)
        step["result"].append(result.text)
        if result.error:
            step["valid"] = False

    def _caller(self, result: Returned) -> dict[str, Any]:
        """Ids can be missing or reused, so the latest calls come first: by id, by name, then in order."""
        if result.id is not None and result.id in self._by_id:
            found = next((n for n, (call, _) in enumerate(self._waiting) if call.id == result.id), None)
            return self._by_id[result.id] if found is None else self._waiting.pop(found)[1]
        if not self._waiting:
            raise InputError("a tool result answers no tool call, so a step is missing from the log")
        named = (n for n, (call, _) in enumerate(self._waiting) if call.name == result.name)
        return self._waiting.pop(next(named, 0) if result.name else 0)[1]


def _hands_in(action: str | dict[str, Any]) -> bool:
    return hands_in(action if isinstance(action, str) else ToolCall.model_construct(**action))
