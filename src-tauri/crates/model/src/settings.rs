use reqwest::Url;
use serde::{Deserialize, Serialize};
use tablekeep_domain::{Error, Result, SecretPlace};
use ts_rs::TS;

const MOST_PARALLEL: u32 = 64;
const LONGEST_TIMEOUT_SECONDS: u32 = 3600;
const LONGEST_LANGUAGE: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    /// Any server with `/chat/completions` under its base URL.
    Openai,
    Anthropic,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct ModelSettings {
    pub provider: Provider,
    pub name: String,
    /// Unset means the provider's own service.
    pub base_url: Option<String>,
    pub key: SecretPlace,
    /// How many tables are in progress at once.
    pub parallel: u32,
    /// The language in which descriptions are written.
    pub language: String,
    /// The longest wait for a whole reply, or for the next piece of a streamed one.
    pub timeout_seconds: u32,
}

impl Default for ModelSettings {
    fn default() -> Self {
        Self {
            provider: Provider::Openai,
            name: String::new(),
            base_url: None,
            key: SecretPlace::None,
            parallel: 4,
            language: "English".into(),
            timeout_seconds: 180,
        }
    }
}

impl ModelSettings {
    pub fn validate(&self) -> Result<()> {
        if self.name.trim().is_empty() {
            return Err(
                Error::invalid("The model has no name.").remedy("Give the name that its server uses.")
            );
        }
        if !(1..=MOST_PARALLEL).contains(&self.parallel) {
            return Err(Error::invalid(format!(
                "From 1 to {MOST_PARALLEL} tables can be in progress at once."
            )));
        }
        if !(1..=LONGEST_TIMEOUT_SECONDS).contains(&self.timeout_seconds) {
            return Err(Error::invalid(format!(
                "The model's timeout must be from 1 to {LONGEST_TIMEOUT_SECONDS} seconds."
            )));
        }
        let language = self.language.trim();
        if !(1..=LONGEST_LANGUAGE).contains(&language.chars().count()) || language.contains(char::is_control)
        {
            return Err(Error::invalid("The language of descriptions is not a language's name.")
                .remedy("Give one such as English or Korean."));
        }
        self.endpoint().map(drop)
    }

    /// The URL that requests are posted to. Its errors never quote the base URL, which may hold a secret.
    pub fn endpoint(&self) -> Result<Url> {
        let (service, route) = match self.provider {
            Provider::Openai => ("https://api.openai.com/v1", "/chat/completions"),
            Provider::Anthropic => ("https://api.anthropic.com", "/v1/messages"),
        };
        let base = self.base_url.as_deref().map_or(service, str::trim);
        let mut url = Url::parse(base)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or_else(|| {
                Error::invalid("The model's base URL is not an http or https URL.")
                    .remedy("Write it in full, as in http://localhost:11434/v1.")
            })?;
        let names_a_key = |name: &str| ["key", "token", "secret"].iter().any(|word| name.contains(word));
        if !url.username().is_empty()
            || url.password().is_some()
            || url.query_pairs().any(|(name, _)| names_a_key(&name.to_lowercase()))
        {
            return Err(Error::invalid("The model's base URL holds a user name, password or key.")
                .remedy("Take it out, and give the key separately so that it is kept safely."));
        }
        let mut path = url.path().trim_end_matches('/').trim_end_matches(route);
        if self.provider == Provider::Anthropic {
            path = path.trim_end_matches("/v1");
        }
        url.set_path(&format!("{path}{route}"));
        Ok(url)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(provider: Provider, base_url: &str) -> ModelSettings {
        ModelSettings { provider, name: "m".into(), base_url: Some(base_url.into()), ..Default::default() }
    }

    #[test]
    fn a_base_url_works_however_it_was_pasted() {
        for base in ["http://h/v1", " http://h/v1/ ", "http://h/v1/chat/completions"] {
            let endpoint = settings(Provider::Openai, base).endpoint().unwrap();
            assert_eq!(endpoint.as_str(), "http://h/v1/chat/completions");
        }
        for base in ["http://h", "http://h/", "http://h/v1", "http://h/v1/", "http://h/v1/messages"] {
            assert_eq!(
                settings(Provider::Anthropic, base).endpoint().unwrap().as_str(),
                "http://h/v1/messages"
            );
        }
    }

    #[test]
    fn bad_settings_are_refused_without_quoting_a_secret() {
        for base in ["", "localhost:11434", "ftp://h", "http://me:hunter2@h", "http://h/?api_key=hunter2"] {
            let error = settings(Provider::Openai, base).validate().unwrap_err();
            assert!(!error.to_string().contains("hunter2"));
        }
        let good = settings(Provider::Openai, "http://h/v1?api-version=1");
        assert!(good.validate().is_ok());
        assert!(ModelSettings { parallel: 0, ..good.clone() }.validate().is_err());
        assert!(ModelSettings { name: " ".into(), ..good.clone() }.validate().is_err());
        assert!(ModelSettings { language: String::new(), ..good }.validate().is_err());
    }
}
