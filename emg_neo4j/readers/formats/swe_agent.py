"""SWE-agent's .traj files, and mini-swe-agent's .traj.json."""

import re
from collections.abc import Iterator
from typing import Any

from emg_neo4j.readers.content import text_of, tool_action
from emg_neo4j.readers.conversation import run_from_turns
from emg_neo4j.readers.formats.base import Format, Record, beside, outcome_fields, stated
from emg_neo4j.readers.formats.chat import history
from emg_neo4j.readers.messages import Called, Returned, Said, Turn, turns_of
from emg_neo4j.readers.values import decoded, dig, objects
from emg_neo4j.trajectory import REPLY

_FILE_NAME = re.compile(r"(.+__.+)\.traj(?:\.json)?(?:\.gz)?")
_SUBMIT = re.compile("COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT|MINI_SWE_AGENT_FINAL_OUTPUT")
_COMMAND = re.compile(r"```(?:bash|mswea_bash_command)[ \t]*\n|<mswea_bash_command>")
_COMMAND_END = re.compile(r"\n```|</mswea_bash_command>")


def _fields(record: Record, problem: Any = None) -> dict[str, Any]:
    named = record.path and _FILE_NAME.fullmatch(record.path.name)
    instance = dig(record.value, "instance_id") or dig(problem, "id") or (named and named[1]) or None
    fields = stated(record, task=dig(problem, "text"), task_id=instance, ended=dig(record.value, "info.exit_status"))
    verdict = dig(record.value, "info.resolved")
    if verdict is None and record.path and named:
        # SWE-bench's evaluation writes its verdict to a report.
        own, shared = (beside(record.path.with_name(name)) for name in (f"{named[1]}.report.json", "report.json"))
        verdict = dig(dig(own or shared, named[1]) or own, "resolved")
    return outcome_fields(verdict, verdict=True) | fields


def _is_full(record: dict[str, Any]) -> bool:
    steps = record.get("trajectory")
    return isinstance(steps, list) and ("environment" in record or dig(steps, "0.action") is not None)


def _read_full(record: Record) -> dict[str, Any]:
    problem = dig(decoded(record.value.get("replay_config")), "problem_statement")
    prompts = objects(record.value.get("history"), "history")
    opening = next((m for m in prompts if m.get("role") == "user" and not m.get("is_demo")), {})
    turns: list[Turn] = [Said("user", text_of(opening.get("content")))]
    for step in objects(record.value["trajectory"], "trajectory"):
        turns += [
            Said("thought", text_of(step.get("thought"))),
            Called(step["action"].strip() if isinstance(step["action"], str) else step["action"]),
            Returned(text_of(step.get("observation"))),
        ]
    return run_from_turns(turns, _fields(record, problem))


def _is_mini(record: dict[str, Any]) -> bool:
    if str(record.get("trajectory_format")).startswith("mini-swe-agent"):
        return True
    # Early versions wrote only the messages, which the prompt's submit command gives away.
    prompts = (dig(record, f"messages.{number}.content") for number in (0, 1))
    return any(isinstance(text, str) and _SUBMIT.search(text) for text in prompts)


def _read_mini(record: Record) -> dict[str, Any]:
    messages = objects(history(record.value), "messages")
    # With the Responses API, a whole response stands where a message would.
    items = [item for m in messages for item in (m["output"] if m.get("object") == "response" else [m])]
    turns = turns_of(item for item in items if item.get("role") != "exit")
    if not any(isinstance(turn, Called) for turn in turns):
        turns = list(_with_commands(turns))
    return run_from_turns(turns, _fields(record))


def _with_commands(turns: list[Turn]) -> Iterator[Turn]:
    """The agent acts by writing exactly one code block. Any other message is turned down."""
    acted = malformed = False
    for turn in turns:
        if isinstance(turn, Said) and turn.by == "assistant":
            thought, *blocks = _COMMAND.split(turn.text)
            acted, malformed = True, len(blocks) != 1
            if malformed:
                yield Called(tool_action(REPLY, {"text": turn.text}))
            else:
                yield Said("thought", thought.removeprefix("THOUGHT:").strip())
                yield Called(tool_action("bash", {"command": _COMMAND_END.split(blocks[0])[0].strip()}))
        elif isinstance(turn, Said) and turn.by == "user" and acted:
            acted = False
            yield Returned(turn.text, error=malformed)
        else:
            yield turn


FORMAT = Format("SWE-agent", "a SWE-agent trajectory", _is_full, _read_full)
MINI = Format("mini-swe-agent", "a mini-swe-agent trajectory", _is_mini, _read_mini)
