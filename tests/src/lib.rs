//! What the tests share: real servers on loopback, and workspaces driven through the real command.

pub mod model_server;
pub mod servers;
pub mod workspace;
