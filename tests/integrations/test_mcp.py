import asyncio
import json
import os
import socket
import sys
from functools import partial

import pytest
from mcp import Client, StdioServerParameters

from emg_neo4j.integrations.mcp import mcp_server
from tests import shop
from tests.snapshot import snapshot

TASK = shop.task_text(100)
CANCEL = {"name": "cancel_order", "arguments": {"order_id": "#W7100"}}


def talk(server, *calls):
    """The tools that a server lists, by name, and the result of each (tool, arguments) call."""

    async def session():
        async with Client(server) as client:
            listed = {tool.name: tool for tool in (await client.list_tools()).tools}
            return listed, [await client.call_tool(*call) for call in calls]

    return asyncio.run(session())


@pytest.fixture
def ask(open_memory):
    """Makes calls to a server in this process. An answer is the structured result, or the text of an error."""

    def ask(memory, *calls, **options):
        _, results = talk(mcp_server(partial(open_memory, memory.namespace, **options)), *calls)
        return [result.content[0].text if result.is_error else result.structured_content for result in results]

    return ask


@pytest.fixture
def command(server_variables):
    def command(*arguments):
        arguments = ["-m", "emg_neo4j.cli", "mcp", *arguments]
        return StdioServerParameters(command=sys.executable, args=arguments, env=os.environ | server_variables)

    return command


def test_the_command_offers_four_described_tools_and_serves_its_namespace(command, taught, caplog):
    tools, (recalled, checked) = talk(
        command("--namespace", taught.namespace),
        ("recall", {"task": TASK}),
        ("check", {"action": CANCEL, "task": TASK, "steps": shop.lookups(100, "shipped")}),
    )
    assert {name: tool.annotations.read_only_hint for name, tool in tools.items()} == {
        "recall": True,
        "check": True,
        "record_run": False,
        "feedback": False,
    }
    for tool in tools.values():
        assert tool.description
        assert all(field["description"] for field in tool.input_schema["properties"].values())
    assert "Avoid `cancel_order`" in recalled.structured_content["text"]
    assert checked.structured_content["caution"] == "risk"
    assert caplog.text == ""  # the client logs each line of output that is not protocol


def test_read_only_writes_nothing_and_approved_only_serves_nothing_else(command, memory, driver):
    memory.ingest(shop.history(3))
    memory.learn()
    memory.review.add("Be brief.")
    memory.ingest(shop.history(2, start=3))  # a server that may write would learn from these
    before = snapshot(driver, memory.namespace)

    tools, (recalled, recorded) = talk(
        command("-n", memory.namespace, "--read-only", "--approved-only"),
        ("recall", {"task": TASK}),
        ("record_run", {"task": TASK, "steps": shop.lookups(100, "shipped"), "success": True}),
    )
    assert list(tools) == ["recall", "check"]
    assert [line for line in recalled.structured_content["text"].splitlines() if line[:1] == "-"] == ["- Be brief."]
    assert recorded.is_error
    assert snapshot(driver, memory.namespace) == before


def test_recall_takes_messages_and_leaves_out_tools_that_the_agent_lacks(ask, taught):
    messages = [{"role": "user", "content": TASK}]
    full, filtered = ask(
        taught,
        ("recall", {"messages": messages}),
        ("recall", {"messages": messages, "tools": ["get_user", "get_order", "cancel_order"]}),
    )
    assert "return_order" in full["text"]
    assert "return_order" not in filtered["text"]
    assert "cancel_order" in filtered["text"]


def test_check_reads_the_run_so_far_from_steps_or_messages(ask, taught):
    def messages(status):
        call = {"type": "tool_use", "id": "1", "name": "get_order", "input": {"order_id": "#W7100"}}
        found = json.dumps({"order_id": "#W7100", "status": status})
        return [
            {"role": "user", "content": TASK},
            {"role": "assistant", "content": [call]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": found}]},
        ]

    given = [{"task": TASK, "steps": shop.lookups(100, status)} for status in ("shipped", "pending")]
    given += [{"messages": messages(status)} for status in ("shipped", "pending")]
    answers = ask(taught, *(("check", {"action": CANCEL} | each) for each in given))
    assert [answer["caution"] for answer in answers] == ["risk", None, "risk", None]
    assert answers[0]["evidence"]


def test_with_no_history_only_the_action_itself_can_raise_an_alarm(ask, memory):
    def run(number):
        order = {"order_id": shop.order_id(number)}
        early = [shop.call("pay", "Error: log in first", **order, currency="eur")]
        steps = [*early * (number % 2), shop.call("log_in", "Welcome.")]
        steps += [shop.call("pay", "Error: currency is required", **order)] * (number % 3 == 0)
        steps += [shop.call("pay", "Paid.", **order, currency="eur")]
        return {"task": f"Pay for order {order['order_id']}.", "steps": steps, "success": True}

    memory.ingest(map(run, range(12)))
    memory.learn()
    whole = {"name": "pay", "arguments": {"order_id": "#W7100", "currency": "eur"}}
    incomplete = {"name": "pay", "arguments": {"order_id": "#W7100"}}
    first, unknown, faulty = ask(
        memory,
        ("check", {"action": whole, "task": "Pay for order #W7100.", "steps": []}),
        ("check", {"action": whole}),
        ("check", {"action": incomplete}),
    )
    assert "log in first" in first["reason"]
    assert unknown["caution"] is None
    assert "currency is required" in faulty["reason"]


def test_recorded_runs_are_learned_from_unasked_and_a_pending_one_gets_its_outcome_later(ask, memory):
    failed, successful = shop.run(1, "cancel_order", False).to_record(), shop.run(1, "return_order", True).to_record()
    del successful["success"]
    first, second = ask(memory, ("record_run", failed), ("record_run", successful))
    assert (first["status"], second["status"]) == ("stored", "stored as pending")
    assert memory.stats().corrections == 0

    ask(memory, ("record_run", {"run_id": second["run_id"], "success": True}))
    assert memory.stats().corrections == 1


def test_a_new_server_learns_what_the_last_one_left(ask, memory):
    memory.ingest(shop.history(2))
    ask(memory)
    assert memory.stats().corrections == 1


def test_feedback_takes_the_id_that_recall_gave(ask, memory):
    (recalled,) = ask(memory, ("recall", {"task": TASK}))
    feedback = ("feedback", {"guidance_id": recalled["guidance_id"], "reward": 1, "baseline": 0.25})
    assert ask(memory, feedback, feedback) == [{"reward": 1, "baseline": 0.25, "replaced": b} for b in (False, True)]


def test_a_bad_call_is_told_what_to_do_and_stores_nothing(ask, memory):
    expected = {
        "Give either `task`": ("recall", {}),
        "Give `task`": ("check", {"action": "look", "steps": []}),
        "args": ("check", {"action": {"name": "pay", "args": {"id": 1}}}),
        "at least one step": ("record_run", {"task": TASK, "steps": [], "success": True}),
        "result": ("record_run", {"task": TASK, "steps": [{"action": "look"}]}),
        "narrator": ("record_run", {"messages": [{"role": "narrator", "content": "Once"}]}),
        "no run": ("record_run", {"run_id": "r-1", "success": True}),
        "not the id of guidance": ("feedback", {"guidance_id": "g1", "reward": 1}),
    }
    for words, answer in zip(expected, ask(memory, *expected.values()), strict=True):
        assert isinstance(answer, str)
        assert words in answer
    assert memory.export() == []


def test_the_handshake_needs_no_database_and_a_call_says_that_it_is_missing(ask, memory):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        (answer,) = ask(memory, ("recall", {"task": TASK}), uri=f"bolt://127.0.0.1:{deaf.getsockname()[1]}")
    assert "cannot be reached" in answer
