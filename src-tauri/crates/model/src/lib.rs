//! The language-model client and the prompts sent through it.

mod chat;
mod client;
mod describe;
mod http;
mod prompt;
mod provider;
mod settings;
mod structured;
mod summary;
mod trial;
mod usage;

pub use chat::*;
pub use client::{connect, list_models};
pub use describe::{Description, Meanings, rough_tokens, unqualified_type};
pub use http::{Url, http_client, is_loopback};
pub use prompt::{PromptPreview, delimited};
pub use provider::{Preset, Protocol, Provider};
pub use settings::*;
pub use structured::*;
pub use summary::{TableBrief, plain_summary, summarize};
pub use trial::{ModelTrial, try_model};
pub use usage::*;
