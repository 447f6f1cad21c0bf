"""tau2-bench's results: simulations, beside the tasks that their simulated users were given."""

from typing import Any

from emg_neo4j.errors import InputError
from emg_neo4j.readers.conversation import chat_turns, run_from_turns
from emg_neo4j.readers.formats.base import Format, Record, outcome_fields, stated
from emg_neo4j.readers.values import dig, objects
from emg_neo4j.trajectory import as_name

_SCENARIO = ("reason_for_call", "known_info", "unknown_info", "task_instructions")


def _matches(record: dict[str, Any]) -> bool:
    return "termination_reason" in record and "reward_info" in record and "messages" in record


def _read(record: Record) -> dict[str, Any]:
    simulation, task = record.value, _task(record)
    scenario = dig(task, "user_scenario.instructions") or task.get("ticket")
    if isinstance(scenario, dict):
        scenario = "\n\n".join(scenario[name] for name in _SCENARIO if scenario.get(name))
    gold = [
        {"name": action["name"], "kwargs": action.get("arguments") or {}}
        for action in objects(dig(task, "evaluation_criteria.actions"), "the task's actions")
        if action.get("requestor") != "user"
    ]
    fields = stated(
        record,
        task=scenario,
        run_id=simulation.get("id"),
        time=simulation.get("start_time"),
        ended=simulation["termination_reason"],
        metadata={
            "domain": dig(record.header, "info.environment_info.domain_name"),
            "model": dig(record.header, "info.agent_info.llm"),
            "gold_actions": gold if task else None,
        },
        **outcome_fields(dig(simulation, "reward_info.reward")),
    )
    # The user's own tool calls are hidden from the agent.
    messages = objects(simulation["messages"], "messages")
    return run_from_turns(chat_turns(m for m in messages if m.get("requestor") != "user"), fields)


def _task(record: Record) -> dict[str, Any]:
    if not record.header:
        return {}
    wanted = as_name(record.value.get("task_id"))
    for task in objects(record.header.get("tasks"), "tasks"):
        if as_name(task.get("id")) == wanted:
            return task
    raise InputError('the simulation\'s task is not among the "tasks" that precede it')


FORMAT = Format("tau2-bench", "tau2-bench results", _matches, _read)
