"""ATIF, the Agent Trajectory Interchange Format: alone, in a trial's record, or in a Harbor trial folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from emg_neo4j.errors import InputError
from emg_neo4j.readers.content import text_of
from emg_neo4j.readers.conversation import run_from_turns
from emg_neo4j.readers.formats.base import Format, Record, beside, outcome_fields, stated
from emg_neo4j.readers.messages import Called, Returned, Said, Turn, called
from emg_neo4j.readers.transcripts import with_written_calls
from emg_neo4j.readers.values import dig, first, objects
from emg_neo4j.text import quoted


def _document(record: dict[str, Any]) -> dict[str, Any] | None:
    for found in (record, record.get("trajectory")):
        if isinstance(found, dict) and "steps" in found:
            versioned = str(found.get("schema_version")).lower().startswith("atif")
            if versioned or (dig(found, "steps.0.source") and dig(found, "steps.0.action") is None):
                return found
    return None


def _read(record: Record) -> dict[str, Any]:
    document = _document(record.value) or {}
    found = {
        "run_id": record.value.get("trial_id"),
        "time": record.value.get("started_at") or dig(document, "steps.0.timestamp"),
        "metadata": {"session_id": document.get("session_id"), "model": dig(document, "agent.model_name")},
    }
    fields = stated(record, **found)
    if record.path is not None and record.path.absolute().parent.name == "agent":
        fields |= {name: value for name, value in _trial(record.path.absolute().parents[1]) if value is not None}
    turns = [turn for part in _continued(document, record.path) for turn in _turns(part)]
    return run_from_turns(with_written_calls(turns), fields)


def _trial(folder: Path) -> Iterator[tuple[str, Any]]:
    """What Harbor keeps outside the trajectory. It names a trial's folder "task__suffix"."""
    result = beside(folder / "result.json") or beside(folder / "results.json")
    task = folder.name.rpartition("__")[0]
    yield "task_id", dig(result, "task_name") or task or None
    yield "run_id", dig(result, "trial_name") or (folder.name if task else None)
    yield "ended", dig(result, "exception_info.exception_type")
    rewards = beside(folder / "verifier" / "reward.txt")
    if rewards is None:
        rewards = beside(folder / "verifier" / "reward.json") or dig(result, "verifier_result.rewards")
    if isinstance(rewards, dict):
        rewards = next(iter(rewards.values())) if len(rewards) == 1 else rewards.get("reward")
    yield from outcome_fields(rewards).items()


def _continued(document: dict[str, Any], path: Path | None) -> Iterator[dict[str, Any]]:
    """A run whose context filled up goes on in further files."""
    yield document
    seen = []
    while reference := document.get("continued_trajectory_ref"):
        name = Path(reference).name
        following = None if path is None or name in seen else beside(path.with_name(name))
        if not isinstance(following, dict):
            raise InputError(f"the run continues in {name}, which is not beside this file")
        seen.append(name)
        steps = objects(following.get("steps"), "steps")
        document = {**following, "steps": [step for step in steps if not step.get("is_copied_context")]}
        yield document


def _turns(document: dict[str, Any]) -> Iterator[Turn]:
    helpers = {sub.get("trajectory_id"): sub for sub in objects(document.get("subagent_trajectories"), "subagents")}
    for step in objects(document["steps"], "steps"):
        source, message = step["source"], text_of(step.get("message"))
        if source == "user":
            yield Said("user", message)
        elif source in ("agent", "assistant"):
            yield Said("thought", text_of(step.get("reasoning_content")))
            yield Said("assistant", message)
            results = objects(dig(step, "observation.results"), "observation.results")
            yield from _calls(objects(step.get("tool_calls"), "tool_calls"), results)
            for result in results:
                for reference in objects(result.get("subagent_trajectory_ref"), "subagent_trajectory_ref"):
                    if helper := helpers.pop(reference.get("trajectory_id"), None):
                        yield from (turn for turn in _turns(helper) if not isinstance(turn, Said))
        elif source != "system":
            raise InputError(f"a step's source is {quoted(str(source), 30)}; expected user, agent or system")


def _calls(listed: list[dict[str, Any]], results: list[dict[str, Any]]) -> Iterator[Turn]:
    calls = [called(call) for call in listed]
    calls = [Called(call.action, call.id or f"#{number}") for number, call in enumerate(calls)]
    yield from calls
    for number, result in enumerate(results):
        text = text_of(result.get("content"))
        if not calls:
            yield Said("user", text)
            continue
        # One screen may be the result of several commands: it shows the state after the last.
        caller = calls[number if len(results) == len(calls) else -1]
        error = bool(first(result, "is_error") or dig(result, "extra.is_error"))
        yield Returned(text, result.get("source_call_id") or caller.id, error=error)


FORMAT = Format("ATIF", "an ATIF trajectory", lambda record: _document(record) is not None, _read)
