//! The model's tools, in a turn, on the command line and over MCP.

mod budget;
mod exit;
mod kept_index;
mod mcp;
mod names;
mod role_logins;
mod routes;
mod server;
mod sessions;
mod sql;
mod stopping;
mod support;
mod syntax;
mod tenants;
mod turns;
mod usage;
