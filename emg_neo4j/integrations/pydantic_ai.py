"""For Pydantic AI: `Agent(model, capabilities=[MemoryCapability(adviser)])`."""

import asyncio
from dataclasses import dataclass, field, replace
from typing import Any, Self

from pydantic_ai import AgentRunResult, RunContext
from pydantic_ai.capabilities import AbstractCapability, WrapRunHandler, WrapToolExecuteHandler
from pydantic_ai.messages import InstructionPart, ModelMessage, ModelMessagesTypeAdapter, ToolCallPart
from pydantic_ai.models import ModelRequestContext
from pydantic_ai.tools import ToolDefinition

from emg_neo4j.guidance.values import Guidance
from emg_neo4j.integrations.adviser import Adviser


@dataclass
class _Run:
    # The run's own list, from its first request on. The context that `wrap_run` is given never sees it.
    messages: list[ModelMessage] = field(default_factory=list)
    guidance: Guidance | None = None


@dataclass
class MemoryCapability(AbstractCapability[Any]):
    """A run's id is `result.run_id`. Its task's id is `task_id` in the run's metadata."""

    adviser: Adviser
    _run: _Run = field(default_factory=_Run, repr=False)

    @classmethod
    def get_serialization_name(cls) -> None:
        """It holds a live connection, so no agent spec can describe it."""

    async def for_run(self, ctx: RunContext[Any]) -> Self:
        return replace(self, _run=_Run())

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        parameters = request_context.model_request_parameters
        # Guidance is recalled once a run, so that the prompt stays the same for the provider's cache.
        if not self._run.messages:
            tools = [*parameters.function_tools, *parameters.output_tools]
            self._run.guidance = await asyncio.to_thread(self.adviser.recall, _plain(ctx.messages), tools)
        self._run.messages = ctx.messages
        if guidance := self._run.guidance:
            parts = [*(parameters.instruction_parts or ()), InstructionPart(guidance.text, dynamic=True)]
            request_context.model_request_parameters = replace(parameters, instruction_parts=parts)
        return request_context

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: WrapToolExecuteHandler,
    ) -> Any:
        notice = await asyncio.to_thread(self.adviser.hold, _plain(ctx.messages), call.tool_call_id)
        return notice or await handler(args)

    async def wrap_run(self, ctx: RunContext[Any], *, handler: WrapRunHandler) -> AgentRunResult[Any]:
        try:
            result = await handler()
        except Exception as error:
            await self._record(ctx, self._run.messages, type(error).__name__)
            raise
        await self._record(ctx, result.all_messages(), None)
        return result

    async def _record(self, ctx: RunContext[Any], messages: list[ModelMessage], ended: str | None) -> None:
        await asyncio.to_thread(
            self.adviser.record,
            _plain(messages),
            run_id=ctx.run_id,
            task_id=(ctx.metadata or {}).get("task_id"),
            guidance_id=self._run.guidance.id if self._run.guidance else None,
            ended=ended,
        )


def _plain(messages: list[ModelMessage]) -> list[Any]:
    dumped: list[Any] = ModelMessagesTypeAdapter.dump_python(messages, mode="json", fallback=str)
    return dumped
