"""Certifies a host: an MCP server on one side, and a proxy that plays GitHub on the other."""

from conformance.targets.mcp.target import McpTarget

__all__ = ["McpTarget"]
