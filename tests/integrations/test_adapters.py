import asyncio
import logging
import socket
import sys

import agents
import pytest
from agents.mcp import MCPServerStdio
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command

from emg_neo4j.integrations.adviser import Adviser
from emg_neo4j.integrations.openai_agents import MemoryRun
from tests import shop
from tests.integrations.frameworks import INSTRUCTIONS, LangGraph, OpenAiAgents, PydanticAi, Stage

WARNING = "Avoid `cancel_order` when"
TASK = shop.task_text(100)  # an even number, so the order has shipped
LOOK, CANCEL, RETURN = ((name, {"order_id": "#W7100"}) for name in ("get_order", "cancel_order", "return_order"))

every_framework = pytest.mark.parametrize("framework", [LangGraph, PydanticAi, OpenAiAgents])


@pytest.fixture
def adviser(taught):
    with Adviser(taught, timeout=30) as opened:
        yield opened


@pytest.fixture(autouse=True)
def nothing_is_swallowed(caplog, request):
    """The adapters log their failures and carry on, which would let a broken one pass."""
    yield
    if "caplog" not in request.node.function.__code__.co_varnames:
        assert [record.getMessage() for record in caplog.get_records("call") if "emg" in record.name] == []


def stored(memory, run_id):
    (run,) = (run for run in memory.export() if run.run_id == run_id)
    return run


def names(run):
    return [step.action.name for step in run.steps]


@every_framework
def test_a_cautioned_call_is_held_and_is_no_step_of_the_run(framework, adviser):
    stage = Stage({TASK: [LOOK, CANCEL, RETURN, "It is on its way back."]})
    run = stored(adviser.memory, framework(adviser, stage).run(TASK, task_id="t-100"))

    assert stage.ran == [("get_order", "#W7100"), ("return_order", "#W7100")]
    assert WARNING in stage.results[TASK][1]
    assert (run.task, run.task_id, run.success) == (TASK, "t-100", None)
    assert names(run) == ["get_order", "return_order", "reply"]
    assert run.steps[0].result == '{"order_id": "#W7100", "status": "shipped"}'


@every_framework
def test_every_request_has_the_agents_instructions_and_then_the_same_guidance(framework, adviser):
    stage = Stage({TASK: [LOOK, "Done."]})
    framework(adviser, stage).run(TASK)

    first, second = stage.prompts[TASK]
    assert first == second
    assert first.startswith(INSTRUCTIONS)
    assert first.count(WARNING) == 1


@every_framework
def test_an_unrelated_task_leaves_the_instructions_alone(framework, adviser):
    task = "Translate this sonnet about winter into Portuguese."
    stage = Stage({task: ["No."]})
    framework(adviser, stage).run(task)
    assert stage.prompts[task] == [INSTRUCTIONS]


@every_framework
def test_guidance_leaves_out_tools_that_the_agent_lacks(framework, adviser):
    stage = Stage({TASK: ["Done."]})
    framework(adviser, stage, stage.tools()[:3]).run(TASK)
    assert "cancel_order" in stage.prompts[TASK][0]
    assert "return_order" not in stage.prompts[TASK][0]


@every_framework
def test_a_call_goes_through_when_the_model_insists(framework, adviser):
    stage = Stage({TASK: [LOOK, CANCEL, CANCEL, "Cancelled."]})
    run = stored(adviser.memory, framework(adviser, stage).run(TASK))
    assert [name for name, _ in stage.ran] == ["get_order", "cancel_order"]
    assert names(run) == ["get_order", "cancel_order", "reply"]


@every_framework
def test_of_calls_made_at_once_only_the_cautioned_one_is_held(framework, adviser):
    stage = Stage({TASK: [LOOK, [CANCEL, ("get_user", {"user_id": "ana"})], "Done."]})
    run = stored(adviser.memory, framework(adviser, stage).run(TASK))
    assert [name for name, _ in stage.ran] == ["get_order", "get_user"]
    assert names(run) == ["get_order", "get_user", "reply"]


@every_framework
def test_concurrent_runs_of_one_agent_keep_apart(framework, adviser):
    orders = {shop.task_text(number): shop.order_id(number) for number in range(200, 206)}
    calls = ("get_order", "cancel_order")
    stage = Stage({task: [*((name, {"order_id": o}) for name in calls), "Done."] for task, o in orders.items()})
    agent = framework(adviser, stage)

    async def play():
        return await asyncio.gather(*map(agent.arun, orders))

    ids = asyncio.run(play())
    runs = {run.run_id: run for run in adviser.memory.export()}
    assert sorted(order for name, order in stage.ran if name == "cancel_order") == ["#W7201", "#W7203", "#W7205"]
    for (task, order), run_id in zip(orders.items(), ids, strict=True):
        assert runs[run_id].task == task
        assert {step.action.arguments["order_id"] for step in runs[run_id].steps[:-1]} == {order}
        assert {other for other in orders.values() if other in stage.prompts[task][0]} == {order}


@every_framework
def test_the_agent_carries_on_when_the_memory_is_down(framework, open_memory, caplog):
    stage = Stage({TASK: [LOOK, CANCEL, "Cancelled."]})
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with Adviser(open_memory(uri=f"bolt://127.0.0.1:{deaf.getsockname()[1]}")) as adviser:
            framework(adviser, stage).run(TASK)

    assert len(stage.ran) == 2
    assert set(stage.prompts[TASK]) == {INSTRUCTIONS}
    assert caplog.text.count("The memory is down") == 1
    assert "1 run could not be stored" in caplog.records[-1].getMessage()
    assert caplog.records[-1].levelno == logging.ERROR


@pytest.mark.parametrize("framework", [PydanticAi, OpenAiAgents])
def test_a_run_that_ends_in_an_error_is_recorded_and_the_error_is_raised(framework, adviser):
    task = f"{TASK} Ask {framework.__name__}."
    with pytest.raises(ZeroDivisionError):
        framework(adviser, Stage({task: [LOOK, ZeroDivisionError()]})).run(task)
    (run,) = (run for run in adviser.memory.export() if run.task == task)
    assert (names(run), run.ended, run.success) == (["get_order"], "ZeroDivisionError", None)


def test_langgraph_takes_up_an_interrupted_run_in_another_agent(adviser):
    stage = Stage({TASK: [LOOK, CANCEL, RETURN, "Done."]})
    options = {"checkpointer": InMemorySaver(), "middleware": [HumanInTheLoopMiddleware({"return_order": True})]}
    config = {"configurable": {"thread_id": "1"}}
    LangGraph(adviser, stage, **options).agent.invoke({"messages": [("user", TASK)]}, config)
    approval = Command(resume={"decisions": [{"type": "approve"}]})
    state = LangGraph(adviser, stage, **options).agent.invoke(approval, config)

    assert list(state) == ["messages"]
    assert names(stored(adviser.memory, state["messages"][-1].id)) == ["get_order", "return_order", "reply"]


def test_a_later_turn_of_a_conversation_is_checked_against_the_earlier_ones(adviser):
    stage = Stage({TASK: [LOOK, "Shall I cancel it?", CANCEL, "It has shipped."]})
    agent = LangGraph(adviser, stage, checkpointer=InMemorySaver()).agent
    for said in (TASK, "Yes."):
        state = agent.invoke({"messages": [("user", said)]}, {"configurable": {"thread_id": "1"}})

    run = stored(adviser.memory, state["messages"][-1].id)
    assert (names(run), run.steps[1].result) == (["get_order", "reply", "reply"], "Yes.")


def test_a_caution_is_never_handed_to_the_user_as_the_answer(adviser):
    first, second = Stage({TASK: [LOOK, CANCEL]}), Stage({TASK: [LOOK, CANCEL]})
    _, look, cancel, _ = first.tools()
    LangGraph(adviser, first, [look, tool(cancel, return_direct=True)]).run(TASK)
    run_id = OpenAiAgents(adviser, second, tool_use_behavior={"stop_at_tool_names": ["cancel_order"]}).run(TASK)

    assert first.ran == second.ran == [("get_order", "#W7100"), ("cancel_order", "#W7100")]
    assert names(stored(adviser.memory, run_id)) == ["get_order", "cancel_order"]


def test_openai_agents_are_followed_through_a_handoff_in_a_streamed_run(adviser):
    stage = Stage({TASK: [LOOK, ("transfer_to_clerk", {}), CANCEL, "It has shipped."]})
    clerk = OpenAiAgents(adviser, stage).agent
    desk = clerk.clone(name="desk", tools=OpenAiAgents(adviser, stage).agent.tools[:2], handoffs=[clerk])

    def shout(data):
        return agents.run_config.ModelInputData(data.model_data.input, data.model_data.instructions.upper())

    async def play():
        async with MemoryRun(adviser, run_config=agents.RunConfig(call_model_input_filter=shout)) as run:
            async for _ in agents.Runner.run_streamed(desk, TASK, **run.options).stream_events():
                pass
        return run.id

    assert names(stored(adviser.memory, asyncio.run(play()))) == ["get_order", "transfer_to_clerk", "reply"]
    assert all(prompt.startswith(INSTRUCTIONS.upper()) and WARNING in prompt for prompt in stage.prompts[TASK])


def test_an_openai_agent_is_not_held_back_outside_a_memory_run(adviser):
    other = shop.task_text(102)
    stage = Stage({TASK: ["Hello."], other: [LOOK, CANCEL, "Cancelled."]})
    framework = OpenAiAgents(adviser, stage)
    framework.run(TASK)
    agents.Runner.run_sync(framework.agent, other)
    assert stage.ran[-1] == ("cancel_order", "#W7100")


def test_the_tools_of_an_openai_agents_mcp_server_are_checked(adviser, tmp_path):
    (tmp_path / "server.py").write_text(
        "from mcp.server import MCPServer\n"
        "server = MCPServer()\n"
        "server.add_tool(lambda order_id: 'cancelled', name='cancel_order')\n"
        "server.run()\n"
    )
    stage = Stage({TASK: [LOOK, CANCEL, "It has shipped."]})
    command = {"command": sys.executable, "args": [str(tmp_path / "server.py")]}

    async def play():
        async with MCPServerStdio(command, client_session_timeout_seconds=60) as server:
            await OpenAiAgents(adviser, stage, stage.tools()[:2], mcp_servers=[server]).arun(TASK)

    asyncio.run(play())
    assert WARNING in stage.results[TASK][1]
