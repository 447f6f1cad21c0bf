"""Holding a tool call back. The conversation itself shows which calls were held, so nothing else need remember."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from emg_neo4j.errors import InputError
from emg_neo4j.lessons import Caution
from emg_neo4j.readers.conversation import chat_turns, run_from_turns
from emg_neo4j.readers.messages import Called, Returned, Turn
from emg_neo4j.trajectory import Step, validated

_OPENING = "Not run yet, because earlier runs warn against this call. "
_CLOSING = " If it is right all the same, make the same call again and it will run."


class Conversation(NamedTuple):
    task: str
    taken: list[Step]
    held: list[Step]  # each with its notice as its result
    is_insisting: bool  # whether the last step repeats a call that was held the last time it was made


def notice(caution: Caution) -> str:
    """What the model gets in place of the result of a call that is held."""
    return _OPENING + caution.reason + _CLOSING


def finished(messages: Iterable[Any]) -> Conversation:
    """A conversation without the calls that never returned."""
    turns = chat_turns(messages)
    answered = {turn.id for turn in turns if isinstance(turn, Returned)}
    return _read([turn for turn in turns if not isinstance(turn, Called) or turn.id in answered])


def up_to(messages: Iterable[Any], call_id: str | None) -> Conversation:
    """A conversation whose last step is this call. Calls made at once count in the order written, as in a log."""
    turns = chat_turns(messages)
    places = [place for place, turn in enumerate(turns) if isinstance(turn, Called) and turn.id == call_id]
    if not places:
        raise InputError(f"The messages hold no tool call with the id {call_id!r}.")
    return _read(turns[: places[-1] + 1])


def _read(turns: Sequence[Turn]) -> Conversation:
    run = run_from_turns(turns, {})
    steps = [validated(Step, fields) for fields in run["steps"]]
    taken: list[Step] = []
    held: list[Step] = []
    heard = None  # what the user said before a held call belongs to the next step that is taken
    for step in steps:
        heard = "\n\n".join(filter(None, [heard, step.observation])) or None
        if _was_held(step):
            held.append(step)
        else:
            taken.append(step.model_copy(update={"observation": heard}))
            heard = None
    earlier = [step for step in steps[:-1] if step.action == steps[-1].action]
    return Conversation(run["task"], taken, held, bool(earlier) and _was_held(earlier[-1]))


def _was_held(step: Step) -> bool:
    return step.result.startswith(_OPENING) and step.result.endswith(_CLOSING)
