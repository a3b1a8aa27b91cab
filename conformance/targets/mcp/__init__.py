"""The `--mcp` target: a host, which is an MCP server that sends its own requests to a mock GitHub."""

from conformance.targets.mcp.target import McpTarget

__all__ = ["McpTarget"]
