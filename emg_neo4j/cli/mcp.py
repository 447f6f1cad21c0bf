"""`emg mcp`."""


def mcp() -> None:
    """Serve the memory over MCP."""
