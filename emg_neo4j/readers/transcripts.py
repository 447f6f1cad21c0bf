"""Actions that an agent wrote as text: ReAct transcripts, and calls tagged inside chat messages."""

import re
from collections.abc import Iterator
from itertools import pairwise

from emg_neo4j.errors import InputError, LimitError
from emg_neo4j.limits import MAX_CONTAINERS
from emg_neo4j.readers.content import text_of, tool_action
from emg_neo4j.readers.messages import Called, Returned, Said, Turn
from emg_neo4j.readers.values import decoded, first

_LABEL = re.compile(
    r"^[ \t]{0,8}\*{0,2}(thought|think|action\sinput|action|act|observation|obs|final\sanswer)"
    r"[ \xa0]?\d{0,5}\*{0,2}:\*{0,2}",
    re.IGNORECASE | re.MULTILINE,
)
_PROMPT = re.compile(r"^>", re.MULTILINE)
_PROMPTED_THOUGHT = re.compile(r"(?:think|thought|actionpath) ?:", re.IGNORECASE)
_TASK = re.compile(r"^(?:your task is(?: to)?|task|question|instruction|goal):\s{0,9}(\S.*)", re.I | re.MULTILINE)
_ANOTHER_TASK = re.compile(r"\nYour task is to:|\n\nQuestion:.*\nThought")
_INSTRUCTION = re.compile(r"^### (?:Instruction|Input|Response):", re.MULTILINE)
_RESULT_LABEL = re.compile(r"\s*(?:observation ?\d{0,5}|api output):\s*", re.IGNORECASE)
_ACKNOWLEDGES = re.compile(r"ok(?:ay)?\b[^:]{0,120}$", re.IGNORECASE)
# How smolagents and other agents that act in Python open and close their code.
_CODE = re.compile(r"^Code:\s{0,4}```(?:py|python)?\n|^<code>", re.MULTILINE)
_CODE_END = re.compile(r"^```|</code>", re.MULTILINE)
_TAG = re.compile(r"</?(tool_call|tool_response)>")
_COLOURS = re.compile(r"\x1b\[[\d;]*+m")


def is_transcript(text: str) -> bool:
    """Whether a text can only be a run: a quoted e-mail or a build log has lines that start with ">" too."""
    if _is_prompted(text):
        return bool(_TASK.search(text) or _PROMPTED_THOUGHT.search(text))
    return _acts(text)


def without_colours(text: str) -> str:
    """A transcript that was saved from a terminal."""
    return _COLOURS.sub("", text)


def _plain_label(label: str) -> str:
    return " ".join(label.lower().split())


def _acts(text: str) -> bool:
    labels = set(map(_plain_label, _LABEL.findall(text)))
    return not labels.isdisjoint(("action", "act", "final answer")) or bool(labels and _CODE.search(text))


def transcript_turns(text: str) -> list[Turn]:
    """A whole run, either as "Thought:, Action:, Observation:" or as "> action" above its result."""
    text = text.replace("\r\n", "\n")
    prompted = _is_prompted(text)
    start = (_PROMPT if prompted else _LABEL).search(text)
    cut = start.start() if start else len(text)
    if _ANOTHER_TASK.search(text, cut):
        raise InputError("the transcript states a second task; keep each run in a file or a record of its own")
    if text.count("\n") > MAX_CONTAINERS:
        raise LimitError(f"the transcript is over the limit of {MAX_CONTAINERS:,} lines")
    opening = "\n".join(filter(None, map(str.strip, _INSTRUCTION.split(text[:cut])[1:]))) or text[:cut]
    return [Said("user", opening.strip()), *(_prompted if prompted else _labelled)(text[cut:])]


def split_task(opening: str) -> tuple[str, str]:
    """The task that an opening states, and the scene around it. With no scene, both are the task."""
    stated = list(_TASK.finditer(opening))
    if not stated:
        return opening, opening
    line = stated[-1]
    if line.start() == 0 and line[0].lower().startswith("question"):
        return (opening[line.start(1) :],) * 2
    scene = (opening[: line.start()] + opening[line.end() + 1 :]).strip()
    return line[1].strip(), scene or line[1].strip()


def with_written_calls(turns: list[Turn]) -> list[Turn]:
    """A conversation without tool calls, with the actions found in the assistant's text as calls."""
    if any(isinstance(turn, Called) for turn in turns):
        return turns
    if any(_by(turn, "assistant") and "<tool_call>" in _text(turn) for turn in turns):
        return [found for turn in turns for found in _tagged(turn)]
    if not any(_reacts(turn, following) for turn, following in pairwise([*turns, Said("user", "")])):
        return turns
    # Training data often opens with instructions and the assistant's "OK", and only then states the task.
    if len(turns) > 3 and _by(turns[1], "assistant") and _ACKNOWLEDGES.match(_text(turns[1])):
        turns = turns[2:]
    found: list[Turn] = []
    for turn in turns:
        if _by(turn, "user"):
            found.append(_result(found, without_result_label(_text(turn))))
        else:
            found += _labelled(_text(turn)) if _by(turn, "assistant") and _acts(_text(turn)) else [turn]
    return found


def written_calls(turn: Turn) -> list[Turn]:
    """The same for one output of a model, seen without what followed it."""
    if _by(turn, "assistant") and "<tool_call>" in _text(turn):
        return list(_tagged(turn))
    return _labelled(_text(turn)) if _reacts(turn, Said("user", "")) else [turn]


def without_result_label(text: str) -> str:
    label = _RESULT_LABEL.match(text)
    return text[label.end() :] if label else text


def _result(before: list[Turn], text: str) -> Turn:
    return Returned(text) if before and isinstance(before[-1], Called) else Said("user", text)


def _by(turn: Turn, speaker: str) -> bool:
    return isinstance(turn, Said) and turn.by == speaker


def _text(turn: Turn) -> str:
    return "" if isinstance(turn, Called) else turn.text


def _reacts(turn: Turn, following: Turn) -> bool:
    """A reply may have a line "Action: cancel the order" too, so one label in mid-text is not enough."""
    text = _text(turn).lstrip()
    if not (_by(turn, "assistant") and _acts(text)):
        return False
    return bool(_LABEL.match(text) or isinstance(following, Returned) or _RESULT_LABEL.match(_text(following)))


def _is_prompted(text: str) -> bool:
    prompt = _PROMPT.search(text)
    if prompt is None or _LABEL.search(text, 0, prompt.start()):
        return False
    return text.count("\n>") + text.startswith(">") > len(_LABEL.findall(text))


def _prompted(text: str) -> Iterator[Turn]:
    for block in _PROMPT.split(text)[1:]:
        line, _, result = block.partition("\n")
        line = line.strip()
        if thought := _PROMPTED_THOUGHT.match(line):
            yield Said("thought", line[thought.end() :].strip())
        elif line or result.strip():  # a bare prompt at the end awaits an action that never came
            yield Called(line)
            yield Returned(result.strip())


def _labelled(text: str) -> list[Turn]:
    lead, *rest = _LABEL.split(text)
    turns: list[Turn] = [Said("thought", lead.strip())]
    for label, body in zip(map(_plain_label, rest[::2]), map(str.strip, rest[1::2]), strict=True):
        last = turns[-1]
        if label in ("action", "act"):
            turns.append(_written_action(body))
        elif label == "action input" and isinstance(last, Called) and isinstance(last.action, str):
            turns[-1] = Called(tool_action(last.action, body))
        elif label == "final answer":
            turns.append(Said("assistant", body))
        elif label.startswith("obs"):
            turns.append(_result(turns, body))
        else:
            thought, *code = _CODE.split(body, maxsplit=1)
            turns.append(Said("thought", thought.strip()))
            turns += [Called(tool_action("python", {"code": _CODE_END.split(c)[0].strip()})) for c in code]
    return turns


def _written_action(text: str) -> Turn:
    call = decoded(text.strip("`").removeprefix("json"))
    if not isinstance(call, dict) or not (name := first(call, "name", "action", "tool")):
        return Called(text)
    arguments = first(call, "arguments", "action_input", "args", "parameters", "tool_input")
    if name == "Final Answer":
        return Said("assistant", text_of(arguments))
    if name == "respond" and isinstance(arguments, dict) and arguments.keys() == {"content"}:
        return Said("assistant", text_of(arguments["content"]))
    return Called(tool_action(name, arguments))


def _tagged(turn: Turn) -> Iterator[Turn]:
    """Hermes and Qwen write <tool_call> and <tool_response> elements."""
    if isinstance(turn, Called) or not _TAG.search(turn.text):
        yield turn
        return
    pieces = _TAG.split(turn.text)
    for number, (tag, body) in enumerate(zip([None, *pieces[1::2]], map(str.strip, pieces[::2]), strict=True)):
        if number % 2 == 0:
            if body and isinstance(turn, Said):
                yield Said(turn.by, body)
        elif tag == "tool_call":
            yield _written_action(body)
        else:
            fields = decoded(body)
            named = isinstance(fields, dict) and "name" in fields and "content" in fields
            yield Returned(text_of(fields["content"]), name=fields["name"]) if named else Returned(body)
