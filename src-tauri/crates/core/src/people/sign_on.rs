//! Access tokens of the company's OpenID provider. Tablekeep verifies them, and issues none.

use std::sync::Arc;
use std::time::{Duration, Instant};

use jsonwebtoken::jwk::{AlgorithmParameters, Jwk};
use jsonwebtoken::{DecodingKey, Validation};
use parking_lot::RwLock;
use serde_json::Value;
use tablekeep_domain::{Error, ErrorCode, Result, shortened};
use tablekeep_model::{Url, http_client, is_loopback};
use tablekeep_team::format::sha256;

use super::callers::{Identity, bad_token, no_role};

const PATIENCE: Duration = Duration::from_secs(10);
/// A key that the provider withdraws is trusted for this long.
const KEYS_LAST: Duration = Duration::from_secs(600);
/// Anyone can send a token that names an unknown key, so the provider is asked no more often.
const BETWEEN_FETCHES: Duration = Duration::from_secs(5);
const LARGEST_DOCUMENT: usize = 1 << 20;
const CLOCK_SKEW_SECONDS: u64 = 60;
const NAME_CLAIMS: [&str; 4] = ["preferred_username", "email", "upn", "sub"];

pub struct SignOnSettings {
    /// Exactly as the tokens' `iss`.
    pub issuer: String,
    pub audience: String,
    /// A claim's name, or a path through objects, as in `realm_access.roles`.
    pub role_claim: String,
    /// A value of that claim and its role. The first that a token has decides.
    pub roles: Vec<(String, String)>,
}

#[derive(Clone)]
pub struct SignOn(Arc<Provider>);

struct Provider {
    settings: SignOnSettings,
    discovery: Url,
    keys: RwLock<Option<(Instant, Vec<Jwk>)>>,
    /// When the keys were last asked for. It is held while they are.
    asked_at: tokio::sync::Mutex<Option<Instant>>,
}

fn trusted_url(text: &str) -> Result<Url> {
    let url = Url::parse(text).ok();
    url.filter(|url| url.scheme() == "https" || url.scheme() == "http" && is_loopback(url)).ok_or_else(|| {
        Error::invalid("An OpenID provider's URL must start with https://.")
            .remedy("Give its issuer, as its tokens name it.")
    })
}

impl SignOn {
    pub fn new(settings: SignOnSettings) -> Result<Self> {
        let issuer = settings.issuer.trim_end_matches('/');
        let discovery = trusted_url(&format!("{issuer}/.well-known/openid-configuration"))?;
        Ok(Self(Arc::new(Provider {
            settings,
            discovery,
            keys: RwLock::default(),
            asked_at: Default::default(),
        })))
    }

    pub fn settings(&self) -> &SignOnSettings {
        &self.0.settings
    }

    /// A failure keeps the keys that are known.
    pub async fn fetch_keys(&self) -> Result<()> {
        let mut asked_at = self.0.asked_at.lock().await;
        if asked_at.is_some_and(|at| at.elapsed() < BETWEEN_FETCHES) {
            return Ok(());
        }
        // Also before, since a caller who hangs up ends this early.
        *asked_at = Some(Instant::now());
        let keys = self.published_keys().await;
        *asked_at = Some(Instant::now());
        let keys =
            keys.inspect_err(|error| tracing::warn!(code = ?error.code, "no keys from the OpenID provider"))?;
        *self.0.keys.write() = Some((Instant::now(), keys));
        Ok(())
    }

    async fn published_keys(&self) -> Result<Vec<Jwk>> {
        let configuration = document(&self.0.discovery).await?;
        if configuration["issuer"] != self.0.settings.issuer {
            return Err(Error::invalid(format!(
                "The OpenID provider calls itself {}.",
                configuration["issuer"]
            ))
            .remedy("Give exactly that as the issuer."));
        }
        let set = document(&trusted_url(configuration["jwks_uri"].as_str().unwrap_or_default())?).await?;
        let keys = set["keys"].as_array().into_iter().flatten().filter(|key| key["use"] != "enc");
        let keys = keys.filter_map(|key| serde_json::from_value::<Jwk>(key.clone()).ok());
        // With a published secret, anyone could sign.
        Ok(keys.filter(|key| !matches!(key.algorithm, AlgorithmParameters::OctetKey(_))).collect())
    }

    /// The known keys that may be meant, and whether it is time to ask for them again.
    fn keys_named(&self, id: Option<&String>) -> (Vec<DecodingKey>, bool) {
        let keys = self.0.keys.read();
        let Some((fetched_at, keys)) = &*keys else { return (Vec::new(), true) };
        let named = keys.iter().filter(|key| id.is_none() || key.common.key_id.as_ref() == id);
        (named.filter_map(|key| DecodingKey::from_jwk(key).ok()).collect(), fetched_at.elapsed() > KEYS_LAST)
    }

    pub(super) async fn verify(&self, token: &str) -> Result<Identity> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| bad_token())?;
        let (mut keys, are_old) = self.keys_named(header.kid.as_ref());
        // A provider that is silent holds up one caller, and the others go by the old keys.
        if keys.is_empty() || are_old && self.0.asked_at.try_lock().is_ok() {
            let _logged = self.fetch_keys().await;
            keys = self.keys_named(header.kid.as_ref()).0;
        }
        let SignOnSettings { issuer, audience, .. } = self.settings();
        let mut validation = Validation::new(header.alg);
        validation.set_issuer(&[issuer]);
        validation.set_audience(&[audience]);
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        validation.validate_nbf = true;
        // Together they forgive a token that begins a little late, and none that has ended.
        validation.leeway = CLOCK_SKEW_SECONDS;
        validation.reject_tokens_expiring_in_less_than = CLOCK_SKEW_SECONDS;
        let fitting = keys.iter().filter(|key| key.family().algorithms().contains(&header.alg));
        let mut verified =
            fitting.filter_map(|key| jsonwebtoken::decode::<Value>(token, key, &validation).ok());
        self.identity(&verified.next().ok_or_else(bad_token)?.claims)
    }

    fn identity(&self, claims: &Value) -> Result<Identity> {
        let SignOnSettings { issuer, role_claim, roles, .. } = self.settings();
        let text = |claim: &str| claims[claim].as_str().filter(|text| !text.is_empty());
        let subject = text("sub").ok_or_else(bad_token)?;
        let values = claim_values(claims, role_claim);
        let (_, role) =
            roles.iter().find(|(value, _)| values.contains(&value.as_str())).ok_or_else(no_role)?;
        let name = NAME_CLAIMS.into_iter().find_map(text).unwrap_or(subject);
        Ok(Identity {
            id: sha256(format!("{issuer}\0{subject}")),
            name: shortened(&name.replace(char::is_control, " "), 100),
            role: role.clone(),
            token_hash: None,
        })
    }
}

fn claim_values<'a>(claims: &'a Value, name: &str) -> Vec<&'a str> {
    match claims.get(name).unwrap_or_else(|| name.split('.').fold(claims, |object, key| &object[key])) {
        Value::Array(values) => values.iter().filter_map(Value::as_str).collect(),
        Value::String(scopes) if matches!(name, "scope" | "scp") => scopes.split(' ').collect(),
        other => other.as_str().into_iter().collect(),
    }
}

async fn document(url: &Url) -> Result<Value> {
    let failure = |what: &str| {
        Error::new(ErrorCode::Unreachable, format!("The OpenID provider {what} at {url}."))
            .remedy("Check the issuer, the network, and that this machine trusts the provider's certificate.")
    };
    let answer = http_client(url)?.get(url.clone()).timeout(PATIENCE).send().await;
    let mut answer =
        answer.and_then(|answer| answer.error_for_status()).map_err(|_| failure("did not answer"))?;
    let mut body = Vec::new();
    while let Some(chunk) = answer.chunk().await.map_err(|_| failure("did not answer"))? {
        body.extend_from_slice(&chunk);
        if body.len() > LARGEST_DOCUMENT {
            return Err(failure("has too large a document"));
        }
    }
    serde_json::from_slice(&body).map_err(|_| failure("has no JSON"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::claim_values;

    #[test]
    fn a_claim_is_found_by_its_name_or_its_path() {
        let claims = json!({
            "https://example.com/roles": ["a"], "realm_access": { "roles": ["b", 1] }, "scope": "c d", "team": "e f",
        });
        let found = ["https://example.com/roles", "realm_access.roles", "scope", "team", "team.lead"]
            .map(|name| claim_values(&claims, name));
        assert_eq!(found, [vec!["a"], vec!["b"], vec!["c", "d"], vec!["e f"], vec![]]);
    }
}
