"""What an audit calls: any MCP server, or any package with a component."""
