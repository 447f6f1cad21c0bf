"""One namespace as an MCP server on standard input and output."""

import inspect
import logging
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import wraps
from typing import TYPE_CHECKING, Any

import anyio.to_thread
from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from emg_neo4j.errors import EmgError
from emg_neo4j.integrations.mcp_tools import Tools

if TYPE_CHECKING:
    from emg_neo4j.memory import Memory

log = logging.getLogger(__name__)

_READING = (
    "A memory of what worked and what failed in earlier runs. Call `recall` before you start a task, "
    "and `check` before an action that changes something."
)
_WRITING = " When the task is over, call `record_run`, above all if it failed, and `feedback` if you had guidance."
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, idempotent_hint=False, open_world_hint=False)
_SETS = _ADDS.model_copy(update={"idempotent_hint": True})


def mcp_server(open_memory: Callable[[], "Memory"], *, read_only: bool = False) -> MCPServer[None]:
    """The memory is opened and warmed up in the background, and closed when the server ends."""
    tools = Tools(open_memory)

    @asynccontextmanager
    async def lifespan(_: MCPServer[None]) -> AsyncIterator[None]:
        warming = threading.Thread(target=_warm_up, args=[tools, read_only], name="emg-warm-up")
        warming.start()
        try:
            yield
        finally:
            await anyio.to_thread.run_sync(warming.join)
            await anyio.to_thread.run_sync(tools.close)

    instructions = _READING if read_only else _READING + _WRITING
    server = MCPServer("emg", instructions=instructions, lifespan=lifespan, log_level=None)
    offered: list[tuple[Callable[..., Any], str, ToolAnnotations]] = [
        (tools.recall, "Recall guidance", _READS),
        (tools.check, "Check an action", _READS),
        (tools.record_run, "Record a run", _ADDS),
        (tools.feedback, "Give feedback on guidance", _SETS),
    ]
    for tool, title, annotations in offered:
        if annotations.read_only_hint or not read_only:
            server.add_tool(_explaining(tool), title=title, description=inspect.getdoc(tool), annotations=annotations)
    return server


def _warm_up(tools: Tools, read_only: bool) -> None:
    try:
        tools.memory.recall("Start the server, and load the embedding model.")
        # A client may have ended the last server before it had learned from its last run.
        if not read_only and tools.memory.stats().unlearned:
            tools.learning.request()
    except EmgError as error:
        log.warning("The memory is not ready, and each call will try again. %s", error)


def _explaining(tool: Callable[..., Any]) -> Callable[..., Any]:
    """The SDK hides the message of any error but its own."""

    @wraps(tool)
    def call(**arguments: Any) -> Any:
        try:
            return tool(**arguments)
        except EmgError as error:
            raise ToolError(str(error)) from None

    return call
