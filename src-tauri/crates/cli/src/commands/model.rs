use clap::{Args, Subcommand};
use tablekeep_core::{Result, SecretInput};
use tablekeep_domain::SecretPlace;
use tablekeep_model::{ModelSettings, Provider};

use crate::terminal::{seconds, secret_input};
use crate::{Context, Exit};

/// Choose the language model that describes tables and answers questions
#[derive(Subcommand)]
pub(crate) enum Model {
    /// Use this model
    Set(Set),
    /// Show which model is used
    Show,
    /// Send one small request
    Test,
    /// Use no model, and delete its key
    Clear,
}

#[derive(Args)]
pub(crate) struct Set {
    /// anthropic, or openai for any server with /chat/completions under the base URL
    #[arg(long, value_parser = provider)]
    provider: Provider,
    /// The model's name on that server
    #[arg(long, value_name = "MODEL")]
    name: String,
    /// As in http://localhost:11434/v1 [default: the provider's own]
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// Read the key from standard input and keep it in the keyring [default: keep this server's stored key]
    #[arg(long, group = "key")]
    key_stdin: bool,
    /// Read the key from this environment variable each time
    #[arg(long, group = "key", value_name = "VAR")]
    key_env: Option<String>,
    /// How many tables are in progress at once [default: 4]
    #[arg(long, value_name = "N")]
    parallel: Option<u32>,
    /// The language that descriptions are written in [default: English]
    #[arg(long)]
    language: Option<String>,
    /// How long one request may take
    #[arg(long, value_parser = seconds, value_name = "TIME")]
    timeout: Option<u32>,
}

fn provider(text: &str) -> Result<Provider, serde_json::Error> {
    serde_json::from_value(text.into())
}

impl Model {
    pub(super) async fn run(self, Context { app, out }: &Context) -> Result<Exit> {
        match self {
            Self::Set(set) => {
                let earlier = app.model_settings()?.unwrap_or_default();
                let settings = ModelSettings {
                    provider: set.provider,
                    name: set.name,
                    base_url: set.base_url,
                    parallel: set.parallel.unwrap_or(earlier.parallel),
                    language: set.language.unwrap_or(earlier.language),
                    timeout_seconds: set.timeout.unwrap_or(earlier.timeout_seconds),
                    key: earlier.key,
                };
                app.set_model(settings, secret_input("key", set.key_stdin, set.key_env)?.unwrap_or_default())
                    .await?;
            }
            Self::Show => {}
            Self::Test => {
                let settings = app.required_model_settings()?;
                let usage =
                    out.busy("Asking the model", app.test_model(&settings, SecretInput::Keep)).await?;
                return out.show(&usage, || format!("{} answered.", settings.name));
            }
            Self::Clear => app.clear_model().await?,
        }
        let settings = app.model_settings()?;
        out.show(&settings, || {
            settings
                .as_ref()
                .map_or("No model. Analysis reads values and sends nothing anywhere.".to_owned(), text)
        })
    }
}

fn text(settings: &ModelSettings) -> String {
    let key = match &settings.key {
        SecretPlace::None => "none".to_owned(),
        SecretPlace::Keyring { .. } => "in the keyring".to_owned(),
        SecretPlace::Environment { variable } => format!("from ${variable}"),
    };
    let ModelSettings { name, provider, parallel, language, .. } = settings;
    let server = settings.base_url.as_deref().unwrap_or("the provider's own");
    let provider = format!("{provider:?}").to_lowercase();
    format!(
        "Model     {name} ({provider})\nServer    {server}\nKey       {key}\nParallel  {parallel}\nLanguage  {language}"
    )
}
