"""`emg mcp`."""

from typing import TYPE_CHECKING, Annotated

import typer

from emg_neo4j.cli import options

if TYPE_CHECKING:
    from emg_neo4j.memory import Memory


def mcp(
    read_only: Annotated[bool, typer.Option("--read-only", help="Offer only the tools that write nothing.")] = False,
    approved_only: options.ApprovedOnly = False,
    redact: options.Redact = None,
    namespace: options.Namespace = "default",
    as_json: Annotated[bool, typer.Option("--json", help="No effect: the protocol is JSON.")] = False,
) -> None:
    """Serve one namespace to an MCP client. It speaks on standard input and output."""
    from emg_neo4j.integrations.mcp import mcp_server

    def open_memory() -> "Memory":
        from emg_neo4j.memory import Memory

        return Memory(namespace, approved_only=approved_only, redact=redact or ())

    mcp_server(open_memory, read_only=read_only).run()
