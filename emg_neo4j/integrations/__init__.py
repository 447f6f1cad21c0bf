"""Thin callers of Memory for MCP and agent frameworks. Each module imports its own framework, and no other."""
