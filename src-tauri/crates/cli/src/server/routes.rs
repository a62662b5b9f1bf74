//! What becomes of one request. A refusal repeats nothing of it.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::combinators::BoxBody;
use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::body::{Body, Bytes, Incoming};
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::http::request::Parts;
use hyper::{Method, Request, StatusCode};
use serde_json::{Value, json};
use tablekeep_core::{CancellationToken, Error, ErrorCode};

use super::Server;
use super::address::{MCP, METADATA};
use super::guests::Guest;
use crate::mcp::Admission;

const HEALTH: &str = "/health";
const LARGEST_BODY: usize = 1 << 20;
const BODY_TIME: Duration = Duration::from_secs(30);
const LINGER: Duration = Duration::from_secs(2);

pub(super) type Response = hyper::Response<BoxBody<Bytes, Infallible>>;

fn reply(status: StatusCode, body: &Value) -> Response {
    let mut response = Response::new(Full::from(body.to_string()).boxed());
    *response.status_mut() = status;
    with(response, header::CONTENT_TYPE, "application/json")
}

fn refusal(status: StatusCode, why: &str) -> Response {
    reply(status, &json!({ "error": why }))
}

fn with(mut response: Response, name: HeaderName, value: impl TryInto<HeaderValue>) -> Response {
    response.headers_mut().extend(value.try_into().ok().map(|value| (name, value)));
    response
}

fn too_large() -> Response {
    refusal(StatusCode::PAYLOAD_TOO_LARGE, "The request is larger than the limit of 1 MB.")
}

fn bearer(head: &Parts) -> Option<&str> {
    let (scheme, token) = head.headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

fn preflight(head: &Parts) -> Response {
    let mut response = Response::new(Full::default().boxed());
    *response.status_mut() = StatusCode::NO_CONTENT;
    let asked = head.headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
    response.headers_mut().extend(asked.map(|asked| (header::ACCESS_CONTROL_ALLOW_HEADERS, asked)));
    let response = with(response, header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE");
    with(response, header::ACCESS_CONTROL_MAX_AGE, "600")
}

async fn read(body: &mut Incoming) -> Result<Bytes, Box<Response>> {
    match tokio::time::timeout(BODY_TIME, Limited::new(body, LARGEST_BODY).collect()).await {
        Ok(Ok(whole)) => Ok(whole.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large().into()),
        _ => Err(refusal(StatusCode::REQUEST_TIMEOUT, "The request did not arrive whole.").into()),
    }
}

impl Server {
    pub(super) async fn respond(&self, request: Request<Incoming>) -> Response {
        let (head, mut body) = request.into_parts();
        let origin = head.headers.get(header::ORIGIN).cloned();
        let response = self.route(head, &mut body).await.unwrap_or_else(|refusal| *refusal);
        // A client that is still sending would get a broken connection in place of the refusal.
        if !body.is_end_stream() {
            let drain = async move { while let Some(Ok(_)) = body.frame().await {} };
            tokio::spawn(tokio::time::timeout(LINGER, drain));
        }
        let response = with(response, header::CACHE_CONTROL, "no-store");
        let Some(origin) = origin.filter(|origin| self.address.allows_origin(origin.as_bytes())) else {
            return response;
        };
        let response = with(response, header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        with(response, header::ACCESS_CONTROL_EXPOSE_HEADERS, "Mcp-Session-Id, WWW-Authenticate, Retry-After")
    }

    async fn route(&self, mut head: Parts, body: &mut Incoming) -> Result<Response, Box<Response>> {
        let (path, is_read) = (head.uri.path(), matches!(head.method, Method::GET | Method::HEAD));
        // A load balancer asks by address, and the answer tells nothing.
        if path == HEALTH && is_read {
            return Ok(reply(StatusCode::OK, &json!({ "status": "ok" })));
        }
        let host = head.headers.get(header::HOST).and_then(|host| host.to_str().ok());
        if !host.is_some_and(|host| self.address.has_host(host)) {
            return Ok(refusal(
                StatusCode::FORBIDDEN,
                "This server does not answer to that Host. See its --url.",
            ));
        }
        if !head
            .headers
            .get_all(header::ORIGIN)
            .iter()
            .all(|origin| self.address.allows_origin(origin.as_bytes()))
        {
            return Ok(refusal(
                StatusCode::FORBIDDEN,
                "That Origin is not allowed. See the server's --allow-origin.",
            ));
        }
        if head.method == Method::OPTIONS {
            return Ok(preflight(&head));
        }
        if path != MCP {
            let metadata =
                self.metadata().filter(|_| is_read && matches!(path.strip_prefix(METADATA), Some("" | MCP)));
            let unknown = || refusal(StatusCode::NOT_FOUND, "MCP is served at /mcp.");
            return Ok(metadata.map_or_else(unknown, |metadata| reply(StatusCode::OK, &metadata)));
        }
        let abandoned = self.guests.stopping.child_token();
        let guest = self.admit(&mut head, abandoned.clone()).await?;
        // The server says nothing unasked, so it keeps no stream open for that.
        if !matches!(head.method, Method::POST | Method::DELETE) {
            return Ok(with(
                refusal(StatusCode::METHOD_NOT_ALLOWED, "Use POST."),
                header::ALLOW,
                "POST, DELETE",
            ));
        }
        if body.size_hint().lower() > LARGEST_BODY as u64 {
            return Ok(too_large());
        }
        // No stream is resumed, so a call whose reply has nowhere to go is stopped.
        let until_sent = abandoned.drop_guard();
        let response = guest.handle(Request::from_parts(head, Full::new(read(body).await?))).await;
        let hold = move |frame| {
            let _held = &until_sent;
            frame
        };
        Ok(response.map(|body| body.map_frame(hold).boxed()))
    }

    /// Puts the caller's session in the place of their token.
    async fn admit(
        &self,
        head: &mut Parts,
        abandoned: CancellationToken,
    ) -> Result<Arc<Guest>, Box<Response>> {
        let token = bearer(head).ok_or_else(|| self.challenge(None))?;
        let identity = self
            .owner
            .identify(token, self.sign_on.as_ref())
            .await
            .map_err(|error| self.turn_away(&error))?;
        let guest = self.guests.of(&self.owner, &identity).await.map_err(|error| self.turn_away(&error))?;
        guest.count_request().map_err(|wait| {
            let response =
                refusal(StatusCode::TOO_MANY_REQUESTS, "Too many requests. Try again in a moment.");
            with(response, header::RETRY_AFTER, wait.as_secs() + 1)
        })?;
        head.headers.remove(header::AUTHORIZATION);
        let (owner, glossary) = (self.owner.clone(), guest.glossary.clone());
        let session = Arc::new(move || owner.session_of(&identity, &glossary));
        head.extensions.insert(Admission { session, abandoned });
        Ok(guest)
    }

    fn turn_away(&self, error: &Error) -> Response {
        match error.code {
            ErrorCode::Authentication => self.challenge(Some("invalid_token")),
            ErrorCode::PermissionDenied => refusal(StatusCode::FORBIDDEN, &error.to_string()),
            code => {
                tracing::warn!(?code, "could not admit a caller");
                refusal(StatusCode::SERVICE_UNAVAILABLE, "The server cannot use its workspace.")
            }
        }
    }

    fn challenge(&self, error: Option<&str>) -> Response {
        let fields = [
            ("realm", Some("tablekeep".to_owned())),
            ("error", error.map(str::to_owned)),
            ("resource_metadata", self.sign_on.as_ref().map(|_| self.address.metadata_url())),
            ("scope", (!self.scopes.is_empty()).then(|| self.scopes.join(" "))),
        ];
        let fields: Vec<_> =
            fields.into_iter().filter_map(|(name, value)| Some(format!("{name}=\"{}\"", value?))).collect();
        let response = refusal(StatusCode::UNAUTHORIZED, "A valid token is needed.");
        with(response, header::WWW_AUTHENTICATE, format!("Bearer {}", fields.join(", ")))
    }

    /// RFC 9728: where a host finds the provider that it must sign in at.
    fn metadata(&self) -> Option<Value> {
        let mut metadata = json!({
            "resource": self.address.url.as_str(),
            "resource_name": "Tablekeep",
            "authorization_servers": [self.sign_on.as_ref()?.settings().issuer],
            "bearer_methods_supported": ["header"],
        });
        if !self.scopes.is_empty() {
            metadata["scopes_supported"] = json!(self.scopes);
        }
        Some(metadata)
    }
}
