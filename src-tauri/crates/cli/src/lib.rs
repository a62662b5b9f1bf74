//! The tablekeep command and its MCP server.
