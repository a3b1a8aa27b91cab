"""The targets of an audit: any MCP server, or any package with a component."""
