//! The language-model client and the prompts sent through it.
