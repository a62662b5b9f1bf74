//! The model client and its prompts, against a scripted HTTP server and, when asked, a real one.

mod cards;
mod describing;
mod failures;
mod protocols;
mod real_server;
mod summaries;

use std::sync::Arc;

use tablekeep_domain::Result;
use tablekeep_model::{Model, Provider, Reply, Request, connect};
use tablekeep_tests::model_server::ModelServer;

const KEY: &str = "sk-test-0123456789abcdef";
/// Each protocol, whole and streamed.
const WAYS: [(Provider, bool); 4] = [
    (Provider::Openai, false),
    (Provider::Openai, true),
    (Provider::Anthropic, false),
    (Provider::Anthropic, true),
];

fn client(server: &ModelServer, provider: Provider) -> Arc<dyn Model> {
    connect(&server.settings(provider), Some(KEY.into())).unwrap()
}

fn hello() -> Request {
    Request::new("Be brief.", "Say hello.")
}

async fn send(model: &dyn Model, streamed: bool, request: &Request) -> Result<Reply> {
    if !streamed {
        return model.reply(request).await;
    }
    let mut shown = String::new();
    let reply = model.stream(request, &mut |piece| shown.push_str(piece)).await?;
    assert_eq!(shown, reply.text);
    Ok(reply)
}
