"""For LangGraph agents: `create_agent(model, tools, middleware=[MemoryMiddleware(adviser)])`."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, NotRequired

from langchain.agents.middleware.types import (
    AgentMiddleware,
    AgentState,
    ExtendedModelResponse,
    ModelRequest,
    ModelResponse,
    PrivateStateAttr,
    ToolCallRequest,
)
from langchain_core.messages import SystemMessage, ToolMessage
from langgraph.config import get_config
from langgraph.runtime import Runtime
from langgraph.types import Command

from emg_neo4j.integrations.adviser import Adviser

ToolResult = ToolMessage | Command[Any]


class _State(AgentState[Any]):
    # The id and text of this run's guidance: None until it is recalled, and empty if there is none.
    emg_guidance: NotRequired[Annotated[dict[str, str] | None, PrivateStateAttr]]


class MemoryMiddleware(AgentMiddleware[_State, Any, Any]):
    """A run's id is that of its last message. Its task's id is `task_id` in the metadata of its config."""

    state_schema = _State

    def __init__(self, adviser: Adviser) -> None:
        self._adviser = adviser

    def before_agent(self, state: _State, runtime: Runtime[Any]) -> dict[str, Any]:
        return {"emg_guidance": None}

    def wrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], ModelResponse[Any]]
    ) -> ExtendedModelResponse[Any]:
        guided, keep = self._guided(request)
        return ExtendedModelResponse(handler(guided), keep)

    async def awrap_model_call(
        self, request: ModelRequest[Any], handler: Callable[[ModelRequest[Any]], Awaitable[ModelResponse[Any]]]
    ) -> ExtendedModelResponse[Any]:
        guided, keep = await asyncio.to_thread(self._guided, request)
        return ExtendedModelResponse(await handler(guided), keep)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], ToolResult]) -> ToolResult:
        return self._held(request) or handler(request)

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[ToolResult]]
    ) -> ToolResult:
        return await asyncio.to_thread(self._held, request) or await handler(request)

    def after_agent(self, state: _State, runtime: Runtime[Any]) -> None:
        if messages := state["messages"]:
            task_id = get_config().get("metadata", {}).get("task_id")
            guidance_id = (state.get("emg_guidance") or {}).get("id")
            self._adviser.record(messages, run_id=messages[-1].id, task_id=task_id, guidance_id=guidance_id)

    async def aafter_agent(self, state: _State, runtime: Runtime[Any]) -> None:
        await asyncio.to_thread(self.after_agent, state, runtime)

    def _guided(self, request: ModelRequest[Any]) -> tuple[ModelRequest[Any], Command[Any]]:
        """Guidance is recalled once a run, so that the prompt stays the same for the provider's cache."""
        kept: Any = request.state.get("emg_guidance")
        if kept is None:
            # A provider's own tools have a type, and no name.
            tools = [tool for tool in request.tools if not isinstance(tool, dict) or {"name", "function"} & set(tool)]
            guidance = self._adviser.recall(request.messages, tools)
            kept = {"id": guidance.id, "text": guidance.text} if guidance else {}
        if kept:
            request = request.override(system_message=_extended(request.system_message, kept["text"]))
        return request, Command(update={"emg_guidance": kept})

    def _held(self, request: ToolCallRequest) -> ToolMessage | None:
        if request.tool and request.tool.return_direct:
            return None  # its result goes to the user, so the model could not answer a caution
        call = request.tool_call
        notice = self._adviser.hold(request.state["messages"], call["id"])
        return ToolMessage(notice, tool_call_id=call["id"], name=call["name"], status="error") if notice else None


def _extended(system: SystemMessage | None, text: str) -> SystemMessage:
    if system is None:
        return SystemMessage(text)
    old = system.content
    content = f"{old}\n\n{text}" if isinstance(old, str) else [*old, {"type": "text", "text": text}]
    return system.model_copy(update={"content": content})
