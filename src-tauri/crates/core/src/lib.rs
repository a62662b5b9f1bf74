//! Every operation of the product, shared by the window, the command and MCP.
