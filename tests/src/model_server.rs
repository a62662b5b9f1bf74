//! An HTTP server that plays a model from a script.
