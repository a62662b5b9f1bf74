//! A temporary workspace, driven through the real command.
