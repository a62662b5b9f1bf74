use std::net::SocketAddr;
use std::path::PathBuf;

use clap::{Args, value_parser};
use serde_json::json;
use tablekeep_core::{CancellationToken, Error, Owner, Result, SERVER, SignOn, SignOnSettings};
use tokio::net::TcpListener;
use url::Url;

use crate::server::{Address, Guests, Limits, Server, acceptor, origin, public_url};
use crate::terminal::{Interrupts, Output};
use crate::{Context, Exit};

/// Serve the model's tools to a team over HTTP, at /mcp, and run the background checks
#[derive(Args)]
pub(crate) struct Serve {
    /// Any address but loopback needs --tls-cert or --behind-tls-proxy
    #[arg(long, value_name = "IP:PORT", default_value = "127.0.0.1:7447")]
    listen: SocketAddr,
    /// Where callers reach the server, as in https://tablekeep.example.com
    #[arg(long, value_parser = public_url)]
    url: Option<Url>,
    /// The server's certificate and its chain, as PEM
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's key, as PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// State that a proxy provides TLS, and that nothing else can reach this address
    #[arg(long)]
    behind_tls_proxy: bool,
    /// Let the pages of this site call the server from a browser
    #[arg(long, value_name = "ORIGIN", value_parser = origin)]
    allow_origin: Vec<String>,
    /// How many requests one person may send in a minute
    #[arg(long, value_name = "N", default_value_t = 300, value_parser = value_parser!(u32).range(1..))]
    requests_per_minute: u32,
    /// How many of one person's queries run at once; their others wait
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=16))]
    queries_per_person: u32,
    #[command(flatten)]
    oauth: OAuth,
}

#[derive(Args)]
struct OAuth {
    /// Also accept the access tokens of this OpenID provider
    #[arg(long, value_name = "URL", requires = "oauth_role")]
    oauth_issuer: Option<String>,
    /// Give a role to those whose claim has this value; the first that fits decides
    #[arg(long, value_name = "VALUE=ROLE", requires = "oauth_issuer", value_parser = value_and_role)]
    oauth_role: Vec<(String, String)>,
    /// The claim that --oauth-role reads, or a path such as realm_access.roles
    #[arg(long, value_name = "CLAIM", default_value = "groups", requires = "oauth_issuer")]
    oauth_claim: String,
    /// What a token must be meant for [default: the server's URL, with /mcp]
    #[arg(long, value_name = "TEXT", requires = "oauth_issuer")]
    oauth_audience: Option<String>,
    /// A scope that hosts should ask the provider for
    #[arg(long, value_name = "SCOPE", requires = "oauth_issuer", value_parser = scope)]
    oauth_scope: Vec<String>,
}

/// A directory's names of groups hold `=` too.
fn value_and_role(text: &str) -> Result<(String, String), String> {
    let pair = text.rsplit_once('=').filter(|(value, role)| !value.is_empty() && !role.is_empty());
    pair.map(|(value, role)| (value.to_owned(), role.to_owned()))
        .ok_or_else(|| "give it as VALUE=ROLE".to_owned())
}

fn scope(text: &str) -> Result<String, String> {
    let is_valid = !text.is_empty() && text.chars().all(|c| c.is_ascii_graphic() && !matches!(c, '"' | '\\'));
    is_valid.then(|| text.to_owned()).ok_or_else(|| "give one scope, without spaces or quotes".to_owned())
}

impl OAuth {
    /// A provider that is down, or a role that has yet to arrive, must not keep the others out.
    async fn sign_on(&self, url: &Url, session: &Owner, out: Output) -> Result<Option<SignOn>> {
        let Some(issuer) = self.oauth_issuer.clone() else { return Ok(None) };
        let sign_on = SignOn::new(SignOnSettings {
            issuer,
            audience: self.oauth_audience.clone().unwrap_or_else(|| url.to_string()),
            role_claim: self.oauth_claim.clone(),
            roles: self.oauth_role.clone(),
        })?;
        let missing = self.oauth_role.iter().filter_map(|(_, role)| session.stored_role(role).err());
        let problems: Vec<_> = missing.collect();
        problems
            .into_iter()
            .chain(sign_on.fetch_keys().await.err())
            .for_each(|error| out.warn(&error.to_string()));
        Ok(Some(sign_on))
    }
}

impl Serve {
    pub(super) async fn run(self, Context { session, out }: &Context) -> Result<Exit> {
        let mut interrupts = Interrupts::listen()?;
        let tls = self
            .tls_cert
            .zip(self.tls_key)
            .map(|(certificate, key)| acceptor(&certificate, &key))
            .transpose()?;
        Address::check(self.listen, self.url.as_ref(), tls.is_some(), self.behind_tls_proxy)?;
        if let Some(copy) = session.following()?.filter(|copy| copy.role != SERVER) {
            let message = format!(
                "This workspace follows the role \"{}\", whose publication has no people.",
                copy.role
            );
            return Err(Error::invalid(message).remedy(format!(
                "Follow one that the administrator made with `tablekeep publish --role {SERVER}`."
            )));
        }
        let cannot_listen = |error| {
            Error::invalid(format!("Could not listen on {}: {error}.", self.listen))
                .remedy("Choose another address with --listen.")
        };
        let listener = TcpListener::bind(self.listen).await.map_err(cannot_listen)?;
        let bound = listener.local_addr().map_err(cannot_listen)?;
        let address = Address::new(bound, self.url, tls.is_some(), self.allow_origin)?;
        let sign_on = self.oauth.sign_on(&address.url, session, *out).await?;
        if sign_on.is_none() && session.people()?.is_empty() {
            out.warn("Nobody can call yet. Add someone with `tablekeep person add`.");
        }
        let url = address.url.to_string();
        out.show(&json!({ "url": url, "listen": bound }), || format!("Serving MCP at {url}"))?;

        let owner = session.clone();
        std::thread::spawn(move || prepare_each_role(&owner));
        let limits =
            Limits { requests_a_minute: self.requests_per_minute, queries_at_once: self.queries_per_person };
        let (scopes, guests) = (self.oauth.oauth_scope, Guests::new(limits));
        let server = Server { owner: session.clone(), address, tls, sign_on, scopes, guests };
        let stop = CancellationToken::new();
        let serving = tokio::spawn(server.run(listener, stop.clone()));
        let watching =
            session.watch(stop.clone(), |report| drop(out.show(&report, || super::watch::line(&report))));
        let watched = tokio::select! {
            result = watching => result,
            () = interrupts.next() => Ok(()),
        };
        stop.cancel();
        serving.await.map_err(Error::internal)?;
        watched.map(|()| Exit::Done)
    }
}

/// A first call reports any failure itself.
fn prepare_each_role(owner: &Owner) -> Result<()> {
    let held: Vec<_> = owner.people()?.into_iter().map(|person| person.role).collect();
    let mut roles = owner.roles()?.into_iter().filter(|role| held.contains(&role.name));
    roles.try_for_each(|role| owner.acting_as(Some(&role.name))?.prepare_tools())
}
