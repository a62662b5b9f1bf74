use serde_json::{Value, json};
use tablekeep_model::{Message, ModelSettings, ToolDefinition, try_model};
use tablekeep_tests::model_server::Answer;

use super::*;

#[tokio::test]
async fn text_and_tokens_arrive_without_the_thinking() {
    for (provider, streamed) in WAYS {
        let server = ModelServer::answering(vec![
            Answer::text("<think>a b</think> 안녕 there"),
            Answer::cut_off("Hel"),
        ]);
        let model = client(&server, provider);
        let reply = send(&*model, streamed, &hello()).await.unwrap();
        assert_eq!((reply.text.as_str(), reply.cut_off), ("안녕 there", false));
        let seen = &server.requests()[0];
        assert_eq!(
            (reply.usage.input, reply.usage.output),
            (seen.body.to_string().len().div_ceil(4) as u64, 8)
        );
        assert_eq!((seen.system().as_str(), seen.user().as_str()), ("Be brief.", "Say hello."));
        assert_eq!(seen.body["stream"], streamed);
        if provider == Provider::Anthropic {
            assert_eq!((seen.path.as_str(), seen.headers["x-api-key"].as_str()), ("/v1/messages", KEY));
            assert_eq!(seen.body["system"][0]["cache_control"]["type"], "ephemeral");
        } else {
            assert_eq!(seen.path, "/v1/chat/completions");
            assert_eq!(seen.headers["authorization"], format!("Bearer {KEY}"));
        }
        assert!(send(&*model, streamed, &hello()).await.unwrap().cut_off);
    }
}

#[tokio::test]
async fn names_pass_unchanged_and_a_key_is_optional() {
    let server = ModelServer::start();
    for provider in [Provider::Openai, Provider::Anthropic] {
        for name in ["llama3:8b", "org/model", "qwen-max", "mistral-medium", "gpt-5-codex", "a::b"] {
            let model =
                connect(&ModelSettings { name: name.into(), ..server.settings(provider) }, None).unwrap();
            assert!(try_model(&*model).await.unwrap().total() > 0);
            let seen = server.requests().pop().unwrap();
            assert_eq!(seen.body["model"], name);
            assert!(["reasoning_effort", "thinking"].iter().all(|field| seen.body.get(field).is_none()));
            assert!(["authorization", "x-api-key"].iter().all(|header| !seen.headers.contains_key(*header)));
        }
    }
}

#[tokio::test]
async fn a_malformed_tool_call_can_be_answered_beside_a_good_one() {
    for (provider, streamed) in WAYS {
        let calls =
            [r#"{"sql": "SELECT 1"}"#, r#"{"sql": "SEL"#].map(|input| ("run_sql".into(), input.into()));
        let server = ModelServer::answering(vec![Answer::Reply {
            text: "".into(),
            calls: calls.into(),
            cut_off: false,
        }]);
        let model = client(&server, provider);
        let parameters = json!({ "type": "object" });
        let tools =
            vec![ToolDefinition { name: "run_sql".into(), description: "Runs SQL".into(), parameters }];
        let mut request = Request { tools, ..hello() };
        let reply = send(&*model, streamed, &request).await.unwrap();
        assert_eq!(reply.tool_calls[0].parse::<Value>().unwrap()["sql"], "SELECT 1");
        assert!(reply.tool_calls[1].parse::<Value>().unwrap_err().message.contains("run_sql"));

        request.messages.push(reply.to_message());
        for (call, text) in reply.tool_calls.into_iter().zip(["1", "malformed"]) {
            request.messages.push(Message::ToolResult { call_id: call.id, text: text.into() });
        }
        assert_eq!(send(&*model, streamed, &request).await.unwrap().text, "OK");
        assert_eq!(server.requests()[1].tool_results(), ["1", "malformed"]);
    }
}

#[tokio::test]
async fn a_server_that_neither_streams_nor_counts_still_works() {
    let server = ModelServer::scripted(|_| {
        Answer::raw(200, json!({ "choices": [{ "message": { "content": "Hi" } }] }))
    });
    let reply = send(&*client(&server, Provider::Openai), true, &hello()).await.unwrap();
    assert_eq!(reply.text, "Hi");
    assert_eq!((reply.usage.input, reply.usage.output), (hello().estimated_tokens(), 1));
}

#[tokio::test]
async fn an_endless_reply_is_cut_off() {
    let server = ModelServer::scripted(|_| Answer::text(format!("{} ", "가".repeat(10_000)).repeat(40)));
    for streamed in [false, true] {
        let reply = send(&*client(&server, Provider::Openai), streamed, &hello()).await.unwrap();
        assert!(reply.cut_off && reply.text.len() <= 1 << 20 && reply.usage.output > 0);
    }
}
