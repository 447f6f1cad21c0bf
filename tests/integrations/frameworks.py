"""One scripted agent of the shop, in each real framework.

A script lists the model's turns: a text, a (tool, arguments) pair, or a list of pairs to call at once.
"""

import json
import uuid
from dataclasses import dataclass, field

import agents
import agents.testing
import pydantic_ai
from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from pydantic_ai import messages as parts
from pydantic_ai.models.function import FunctionModel

from emg_neo4j.integrations.langgraph import MemoryMiddleware
from emg_neo4j.integrations.openai_agents import MemoryRun
from emg_neo4j.integrations.pydantic_ai import MemoryCapability

pydantic_ai.models.ALLOW_MODEL_REQUESTS = False

INSTRUCTIONS = "You work in a shop."


@dataclass
class Stage:
    """What each task's model will do, and what happened. One agent plays all of them."""

    scripts: dict
    ran: list = field(default_factory=list)  # the tools that really ran, each with its argument
    prompts: dict = field(default_factory=dict)  # by task, the instructions of each request
    results: dict = field(default_factory=dict)  # by task, the tool results that the model saw

    def turn(self, task, prompt, results):
        """The model's next turn: a text, or a list of (id, tool, arguments)."""
        self.prompts.setdefault(task, []).append(prompt)
        self.results[task] = results
        turn = self.scripts[task][len(self.prompts[task]) - 1]
        if isinstance(turn, Exception):
            raise turn
        if isinstance(turn, str):
            return turn
        return [(uuid.uuid4().hex, *call) for call in (turn if isinstance(turn, list) else [turn])]

    def tools(self):
        def answer(tool, value, **fields):
            self.ran.append((tool, value))
            return json.dumps(fields)

        def get_user(user_id: str) -> str:
            """Look a user up."""
            return answer("get_user", user_id, user_id=user_id)

        def get_order(order_id: str) -> str:
            """Look an order up. Those with an even number have shipped."""
            status = "pending" if int(order_id[-1]) % 2 else "shipped"
            return answer("get_order", order_id, order_id=order_id, status=status)

        def cancel_order(order_id: str) -> str:
            """Cancel an order."""
            return answer("cancel_order", order_id, order_id=order_id, status="cancelled")

        def return_order(order_id: str) -> str:
            """Return an order."""
            return answer("return_order", order_id, order_id=order_id, status="returned")

        return [get_user, get_order, cancel_order, return_order]


class LangGraph:
    def __init__(self, adviser, stage, tools=None, middleware=(), **options):
        class Model(GenericFakeChatModel):
            def bind_tools(self, tools, **_):
                return self

            def _generate(self, messages, *args, **kwargs):
                results = [message.content for message in messages if message.type == "tool"]
                turn = stage.turn(messages[1].content, messages[0].content, results)
                if not isinstance(turn, str):
                    turn = AIMessage("", tool_calls=[{"id": i, "name": n, "args": a} for i, n, a in turn])
                return GenericFakeChatModel(messages=iter([turn]))._generate(messages)

        self.agent = create_agent(
            Model(messages=iter(())),
            tools or stage.tools(),
            system_prompt=INSTRUCTIONS,
            middleware=[MemoryMiddleware(adviser), *middleware],
            **options,
        )

    def run(self, task, task_id=None):
        state = self.agent.invoke({"messages": [("user", task)]}, {"metadata": {"task_id": task_id}})
        return state["messages"][-1].id

    async def arun(self, task):
        return (await self.agent.ainvoke({"messages": [("user", task)]}))["messages"][-1].id


class PydanticAi:
    def __init__(self, adviser, stage, tools=None):
        def respond(messages, info):
            said = [part for message in messages for part in message.parts]
            results = [part.content for part in said if isinstance(part, parts.ToolReturnPart)]
            turn = stage.turn(said[0].content, info.instructions, results)
            if isinstance(turn, str):
                return parts.ModelResponse([parts.TextPart(turn)])
            return parts.ModelResponse([parts.ToolCallPart(name, arguments, i) for i, name, arguments in turn])

        self.agent = pydantic_ai.Agent(
            FunctionModel(respond),
            instructions=INSTRUCTIONS,
            tools=tools or stage.tools(),
            capabilities=[MemoryCapability(adviser)],
        )

    def run(self, task, task_id=None):
        return self.agent.run_sync(task, metadata={"task_id": task_id}).run_id

    async def arun(self, task):
        return (await self.agent.run(task)).run_id


class OpenAiAgents:
    def __init__(self, adviser, stage, tools=None, **options):
        def respond(call):
            results = [item["output"] for item in call.input if item.get("type") == "function_call_output"]
            turn = stage.turn(call.input[0]["content"], call.system_instructions, results)
            if isinstance(turn, str):
                return [agents.testing.assistant_message(turn)]
            return [agents.testing.function_call(name, arguments, call_id=i) for i, name, arguments in turn]

        model = agents.testing.ScriptedModel([agents.testing.ModelStep.respond(respond)] * 100)
        tools = list(map(agents.function_tool, tools or stage.tools()))
        self.agent = agents.Agent("clerk", instructions=INSTRUCTIONS, model=model, tools=tools, **options)
        self.adviser = adviser

    def run(self, task, task_id=None):
        with MemoryRun(self.adviser, task_id=task_id) as run:
            agents.Runner.run_sync(self.agent, task, **run.options)
        return run.id

    async def arun(self, task):
        async with MemoryRun(self.adviser) as run:
            await agents.Runner.run(self.agent, task, **run.options)
        return run.id
