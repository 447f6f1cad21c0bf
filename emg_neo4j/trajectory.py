"""A run as users hand it over: the native format, and what every reader yields."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    field_validator,
    model_validator,
)

from emg_neo4j.errors import InputError, LimitError
from emg_neo4j.limits import MAX_NESTING, MAX_STEPS, MAX_TEXT, TOO_DEEP
from emg_neo4j.text import canonical_json, digest

REPLY = "reply"

Model = TypeVar("Model", bound=BaseModel)

_SURROGATES = re.compile("[\ud800-\udfff]")
_THINKING = re.compile(r"\s*(?:think|thought)\s*[:\[]\s*(.*?)\]?", re.IGNORECASE | re.DOTALL)


def _checked(value: Any, depth: int = 0) -> Any:
    """The value as plain JSON within the limits. Lone surrogates, which UTF-8 cannot hold, become U+FFFD."""
    if isinstance(value, str):
        if len(value) > MAX_TEXT:
            raise LimitError(f"a text of {len(value):,} characters is over the limit of {MAX_TEXT:,}")
        return value if value.isascii() else _SURROGATES.sub("\ufffd", value)
    if value is None or isinstance(value, int | float):
        return value
    if depth >= MAX_NESTING:
        raise LimitError(TOO_DEEP)
    if isinstance(value, dict):
        return {_checked(str(key)): _checked(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_checked(item, depth + 1) for item in value]
    return _checked(str(value))


def _as_text(value: Any) -> Any:
    if isinstance(value, str):
        return _checked(value)
    return "" if value is None else _checked(json.dumps(_checked(value), ensure_ascii=False, sort_keys=True))


def as_name(value: Any) -> Any:
    """An id as text, however it was typed: table libraries write 7 as 7.0."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return _checked(str(value)) or None if type(value) in (str, int) else value


def in_utc(time: datetime) -> datetime:
    return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)


Text = Annotated[str, BeforeValidator(_as_text)]
Name = Annotated[str | None, BeforeValidator(as_name)]
Fields = Annotated[dict[str, Any], BeforeValidator(lambda value: {} if value is None else _checked(value))]
Time = Annotated[datetime, AfterValidator(in_utc)]


class Frozen(BaseModel):
    """The base of every public model."""

    model_config = ConfigDict(frozen=True, ser_json_inf_nan="constants")


class ToolCall(Frozen):
    """A call of a tool. A reply to the user is the call `reply(text=...)`."""

    name: Text = Field(title="Tool", min_length=1)
    arguments: Fields = Field(default_factory=dict, title="Arguments")

    @classmethod
    def reply(cls, text: str) -> Self:
        return cls(name=REPLY, arguments={"text": text})

    @property
    def is_reply(self) -> bool:
        return self.name == REPLY and self.arguments.keys() <= {"text"}

    def __str__(self) -> str:
        arguments = (f"{name}={canonical_json(value)}" for name, value in sorted(self.arguments.items()))
        return f"{self.name}({', '.join(arguments)})"


class Step(Frozen):
    """One action, with what came before and after it."""

    action: str | ToolCall = Field(title="Action")
    result: Text = Field(default="", title="Result")
    observation: Text | None = Field(default=None, title="Observation")
    valid: bool | None = Field(default=None, title="Valid")
    thought: Text | None = Field(default=None, title="Thought")

    @field_validator("action", mode="before")
    @classmethod
    def _text_or_call(cls, action: Any) -> str | ToolCall:
        # Choosing here gives one error for a bad action, not one for each arm of the union.
        return _checked(action) if isinstance(action, str) else ToolCall.model_validate(action)

    @property
    def thinking(self) -> str | None:
        """The thought, if this step does nothing but think."""
        if isinstance(self.action, str):
            match = _THINKING.fullmatch(self.action)
            return match and match[1]
        if self.action.name.lower() == "think":
            return " ".join(map(str, self.action.arguments.values()))
        return None


class Trajectory(Frozen):
    """One run of an agent on a task. With no outcome it is pending."""

    task: Annotated[str, BeforeValidator(_checked)] = Field(title="Query")
    steps: tuple[Step, ...] = Field(title="Trajectory Steps", min_length=1)
    task_id: Name = Field(default=None, title="Task")
    run_id: Name = Field(default=None, title="Run")
    reward: float | None = Field(default=None, title="Final Reward", allow_inf_nan=False)
    success: bool | None = Field(default=None, title="Success", validate_default=True)
    time: Time | None = Field(default=None, title="Time")
    tags: tuple[Text, ...] = Field(default=(), title="Tags")
    ended: Name = Field(default=None, title="Ended")
    metadata: Fields = Field(default_factory=dict, title="Metadata")

    _origin: str | None = PrivateAttr(default=None)

    @model_validator(mode="before")
    @classmethod
    def _prepared(cls, fields: Any) -> Any:
        if not isinstance(fields, dict):
            return fields
        fields = {name: value for name, value in fields.items() if value is not None}
        if isinstance(steps := fields.get("steps"), list | tuple) and len(steps) > MAX_STEPS:
            raise LimitError(f"{len(steps):,} steps are over the limit of {MAX_STEPS:,}")
        return fields

    @field_validator("task")
    @classmethod
    def _stated(cls, task: str) -> str:
        if not task.strip():
            raise ValueError("the task's text is empty")
        return task

    @field_validator("success")
    @classmethod
    def _from_reward(cls, success: bool | None, info: Any) -> bool | None:
        return succeeded(success, info.data.get("reward"))

    @field_validator("steps")
    @classmethod
    def _without_thinking(cls, steps: tuple[Step, ...]) -> tuple[Step, ...]:
        """A step that only thinks becomes the thought of the next action, or failing that, of the last."""
        acting: list[Step] = []
        thoughts: list[str | None] = []
        observation = None
        for step in steps:
            if (thinking := step.thinking) is not None:
                thoughts += [step.thought, thinking]
                observation = observation or step.observation
                continue
            if thoughts:
                merged = {
                    "thought": _joined(*thoughts, step.thought),
                    "observation": observation or step.observation,
                }
                step = step.model_copy(update=merged)
                thoughts, observation = [], None
            acting.append(step)
        if not acting:
            raise ValueError("the run only thinks; it needs at least one action")
        if thoughts:
            acting[-1] = acting[-1].model_copy(update={"thought": _joined(acting[-1].thought, *thoughts)})
        return tuple(acting)

    @property
    def origin(self) -> str | None:
        """The record that the run was read from, and its rank among identical ones. See `Origins`."""
        return self._origin

    def with_origin(self, origin: str) -> Self:
        run = self.model_copy()
        run._origin = origin
        return run

    def to_record(self) -> dict[str, Any]:
        """The run in the native format."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Trajectory) and self.__dict__ == other.__dict__

    def __hash__(self) -> int:
        return hash((self.task, self.task_id, self.run_id, len(self.steps)))


class Origins:
    """Names the records of one file or call: identical records stay apart, and a second reading agrees."""

    def __init__(self) -> None:
        self._seen: dict[str, int] = {}

    def of(self, record: object) -> str:
        content = digest(record)
        rank = self._seen[content] = self._seen.get(content, -1) + 1
        return f"{content}#{rank}"


def succeeded(success: bool | None, reward: float | None) -> bool | None:
    """The outcome as stated, or else whether the reward is the full 1."""
    return reward >= 1 - 1e-6 if success is None and reward is not None else success


def _joined(*thoughts: str | None) -> str | None:
    return "\n".join(filter(None, thoughts)) or None


def explain(error: ValidationError) -> str:
    """The first thing wrong, as "steps[2].action: Field required"."""
    first = error.errors(include_input=False)[0]
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"]).lstrip(".")
    cause = first["msg"].removeprefix("Value error, ")
    return f"{place}: {cause}" if place else cause


def validated(model: type[Model], fields: object) -> Model:
    """`fields` as a model, or an InputError that says what is wrong with them."""
    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise InputError(explain(error)) from None


ActionLike = str | ToolCall | Mapping[str, Any]


def action_of(action: ActionLike) -> str | ToolCall:
    return action if isinstance(action, (str, ToolCall)) else validated(ToolCall, action)
