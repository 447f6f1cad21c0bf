"""For the OpenAI Agents SDK: `with MemoryRun(adviser) as run: Runner.run_sync(agent, task, **run.options)`."""

import asyncio
import inspect
import uuid
from dataclasses import replace
from typing import Any, Self

from agents import (
    Agent,
    FunctionTool,
    ModelResponse,
    RunConfig,
    RunContextWrapper,
    RunHooks,
    Tool,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
)
from agents.mcp import MCPServer
from agents.run_config import CallModelData, ModelInputData

from emg_neo4j.guidance.values import Guidance
from emg_neo4j.integrations.adviser import Adviser, Outcome


class MemoryRun(RunHooks[Any]):
    """One run, which is recorded under `id` when its `with` block ends. Set `outcome` before then, if it is known.

    It is the run's hooks: subclass it to add your own. Give your `run_config` here, not to the Runner.
    """

    def __init__(self, adviser: Adviser, *, task_id: str | None = None, run_config: RunConfig | None = None) -> None:
        self.id = uuid.uuid4().hex
        self.outcome: Outcome = None
        self._adviser = adviser
        self._task_id = task_id
        self._config = run_config or RunConfig()
        self._agent: Agent[Any] | None = None
        self._recalled: dict[str, Guidance | None] = {}  # once for each agent, to keep its prompt the same
        self._messages: list[Any] = []
        self._results: dict[str, dict[str, Any]] = {}  # by call id; these are in `_messages` too

    @property
    def options(self) -> dict[str, Any]:
        """The keyword arguments for `Runner.run`, `run_sync` or `run_streamed`."""
        return {"hooks": self, "run_config": replace(self._config, call_model_input_filter=self._guide)}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if error is None or issubclass(error, Exception):
            self._adviser.record(
                self._messages,
                run_id=self.id,
                task_id=self._task_id,
                guidance_id=next((guidance.id for guidance in self._recalled.values() if guidance), None),
                outcome=self.outcome,
                ended=error.__name__ if error else None,
            )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, error: type[BaseException] | None, *_: object) -> None:
        await asyncio.to_thread(self.__exit__, error)

    async def on_agent_start(self, context: RunContextWrapper[Any], agent: Agent[Any]) -> None:
        self._agent = agent
        # Only a guardrail can hold a call back. This one does nothing outside a MemoryRun.
        sources: list[FunctionTool | MCPServer] = [tool for tool in agent.tools if isinstance(tool, FunctionTool)]
        for source in (*sources, *agent.mcp_servers):
            if _GUARDRAIL not in (source.tool_input_guardrails or ()):
                source.tool_input_guardrails = [*(source.tool_input_guardrails or ()), _GUARDRAIL]

    async def on_llm_start(
        self, context: RunContextWrapper[Any], agent: Agent[Any], system_prompt: str | None, input_items: list[Any]
    ) -> None:
        # Later inputs may be trimmed, or hold only what the provider has not seen, so only results are taken from them.
        is_first = not self._messages
        for item in input_items:
            if str(item.get("type")).endswith("_call_output"):
                self._add_result(item)
            elif is_first:
                self._messages.append(item)

    async def on_llm_end(self, context: RunContextWrapper[Any], agent: Agent[Any], response: ModelResponse) -> None:
        self._messages += response.to_input_items()

    async def on_tool_end(self, context: RunContextWrapper[Any], agent: Agent[Any], tool: Tool, result: object) -> None:
        # A run may end before any model is sent this result.
        if call_id := getattr(context, "tool_call_id", None):
            self._add_result({"type": "function_call_output", "call_id": call_id, "output": str(result)})

    def _add_result(self, item: dict[str, Any]) -> None:
        if item["call_id"] not in self._results:
            self._messages.append(self._results.setdefault(item["call_id"], {}))
        self._results[item["call_id"]].update(item)

    async def _guide(self, data: CallModelData[Any]) -> ModelInputData:
        given, agent = data.model_data, data.agent
        if theirs := self._config.call_model_input_filter:
            filtered = theirs(data)
            given = await filtered if inspect.isawaitable(filtered) else filtered
        # An agent that is used as a tool inherits this filter, and has a run of its own.
        if agent is not self._agent:
            return given
        if agent.name not in self._recalled:
            tools = None if agent.mcp_servers or agent.handoffs else agent.tools
            messages = self._messages or given.input
            self._recalled[agent.name] = await asyncio.to_thread(self._adviser.recall, messages, tools)
        guidance = self._recalled[agent.name]
        if guidance is None:
            return given
        return replace(given, instructions="\n\n".join(filter(None, [given.instructions, guidance.text])))

    async def _hold(self, data: ToolInputGuardrailData) -> str | None:
        if data.agent is not self._agent or not self._messages or _ends_the_run(data.agent, data.context.tool_name):
            return None
        return await asyncio.to_thread(self._adviser.hold, list(self._messages), data.context.tool_call_id)


def _ends_the_run(agent: Agent[Any], tool: str) -> bool:
    """Whether the tool's result may go to the user, so that the model could not answer a caution."""
    behavior = agent.tool_use_behavior
    return tool in behavior["stop_at_tool_names"] if isinstance(behavior, dict) else behavior != "run_llm_again"


async def _guard(data: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
    config = data.context.run_config
    run = getattr(config and config.call_model_input_filter, "__self__", None)
    notice = await run._hold(data) if isinstance(run, MemoryRun) else None
    return ToolGuardrailFunctionOutput.reject_content(notice) if notice else ToolGuardrailFunctionOutput.allow()


_GUARDRAIL: ToolInputGuardrail[Any] = ToolInputGuardrail(_guard, name="emg")
