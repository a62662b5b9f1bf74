//! Runs only when `TABLEKEEP_TEST_MODEL_URL` is set. See docs/models.md.

use tablekeep_model::{ModelSettings, try_model};

use super::cards::{card, column, plan};
use super::*;

fn setting(name: &str) -> Option<String> {
    std::env::var(format!("TABLEKEEP_TEST_MODEL_{name}")).ok()
}

fn real_model() -> Option<Arc<dyn Model>> {
    let Some(url) = setting("URL") else {
        println!("skipped: TABLEKEEP_TEST_MODEL_URL is not set");
        return None;
    };
    let provider = setting("PROVIDER").unwrap_or("openai".into());
    let settings = ModelSettings {
        provider: serde_json::from_value(provider.into()).expect("the provider is openai or anthropic"),
        name: setting("NAME").expect("TABLEKEEP_TEST_MODEL_NAME is set"),
        base_url: Some(url),
        ..Default::default()
    };
    Some(connect(&settings, setting("KEY").map(Into::into)).unwrap())
}

#[tokio::test]
async fn a_real_server_answers_whole_and_streamed() {
    let Some(model) = real_model() else { return };
    assert!(try_model(&*model).await.unwrap().output > 0);
    let reply = send(&*model, true, &Request { max_output_tokens: Some(256), ..hello() }).await.unwrap();
    assert!(!reply.text.is_empty() || reply.cut_off);
}

#[tokio::test]
async fn a_real_server_describes_a_card() {
    let Some(model) = real_model() else { return };
    let mut card = card(vec![column("ORD_NO"), column("QTY")]);
    let description = plan(&card, None);
    let (usage, outcome) = description.run(&*model, &mut card).await;
    println!("{usage:?}, estimated {:?}: {:?}", description.estimated_tokens(), card.meaning);
    outcome.unwrap();
    assert!(card.meaning.is_some() && card.columns.iter().any(|column| column.meaning.is_some()));
}
