//! Tests that use real servers and the real programs.
