//! The language-model client and the prompts sent through it.

mod chat;
mod client;
mod describe;
mod prompt;
mod settings;
mod structured;
mod summary;
mod usage;

pub use chat::*;
pub use client::connect;
pub use describe::{Description, rough_tokens};
pub use prompt::{PromptPreview, delimited};
pub use settings::*;
pub use structured::*;
pub use summary::{TableBrief, plain_summary, summarize};
pub use usage::*;
