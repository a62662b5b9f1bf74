//! Trino's client protocol: post a statement, follow its pages, and delete it if they are not all wanted.

use std::time::Duration;

use parking_lot::Mutex;
use reqwest::header::{HeaderValue, RETRY_AFTER};
use reqwest::{RequestBuilder, StatusCode, Url, redirect};
use serde::Deserialize;
use serde_json::value::RawValue;
use tablekeep_domain::{Address, ConnectionOptions, Result, TlsMode};
use tokio::task::JoinHandle;
use tokio::time::Instant;

use super::errors::{self, Failure, Rejection};
use super::place;
use super::values::ResultColumn;
use crate::Credentials;
use crate::budget::too_large_to_hold;
use crate::net::https_configuration;

/// The server aims at 1 MB, but never splits a row.
const MOST_PAGE_BYTES: usize = 128 << 20;
const FIRST_PAUSE: Duration = Duration::from_millis(50);
const LONGEST_PAUSE: Duration = Duration::from_secs(1);
const TRANSACTION: &str = "x-trino-transaction-id";

pub(super) struct Client {
    http: reqwest::Client,
    origin: Url,
    address: Address,
    /// How long a silent or busy server is waited for. A working one answers every second.
    patience: Duration,
    scan_bytes: u64,
    /// Cancels and rollbacks that nobody waits for.
    errands: Mutex<Vec<JoinHandle<()>>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Page {
    /// Required, so that other JSON does not pass for an empty result.
    #[serde(rename = "id")]
    _id: String,
    next_uri: Option<String>,
    error: Option<Rejection>,
    pub columns: Option<Vec<ResultColumn>>,
    pub data: Option<Vec<Vec<Box<RawValue>>>>,
    /// Set for whatever is not a query.
    pub update_type: Option<String>,
    #[serde(default)]
    pub warnings: Vec<Warning>,
    #[serde(skip)]
    started_transaction: Option<HeaderValue>,
}

#[derive(Deserialize)]
pub(super) struct Warning {
    pub message: String,
}

/// Dropping it before its last page stops it in the cluster.
pub(super) struct Running<'c> {
    client: &'c Client,
    first: Option<RequestBuilder>,
    next: Option<Url>,
}

/// Read-only, and rolled back when dropped.
pub(super) struct Transaction<'c> {
    client: &'c Client,
    id: HeaderValue,
}

impl Client {
    pub fn new(address: &Address, options: &ConnectionOptions, credentials: &Credentials) -> Result<Self> {
        place::refuse_other_settings(address)?;
        let secret = credentials.password.as_ref();
        let mode = place::tls_mode(address, secret.is_some())?;
        let patience = Duration::from_secs(options.connect_timeout_seconds.max(1).into());
        let http = reqwest::Client::builder()
            .tls_backend_preconfigured(https_configuration(address, mode)?)
            .https_only(mode != TlsMode::Disable)
            .redirect(redirect::Policy::none())
            .no_proxy()
            .connect_timeout(patience)
            .read_timeout(patience)
            .default_headers(place::headers(address, options, secret)?);
        Ok(Self {
            http: http.build().map_err(tablekeep_domain::Error::internal)?,
            origin: place::origin(address, mode)?,
            address: address.clone(),
            patience,
            scan_bytes: options.scan_bytes,
            errands: Mutex::default(),
        })
    }

    /// Only the path is taken from the server's word, so the login goes nowhere else, and never without TLS.
    fn at(&self, path: &str, query: Option<&str>) -> Url {
        let mut url = self.origin.clone();
        url.set_path(path);
        url.set_query(query);
        url
    }

    fn post(&self, sql: &str) -> RequestBuilder {
        self.http.post(self.at("/v1/statement", None)).body(sql.to_owned())
    }

    /// The cluster enforces the limits itself, in case this process dies.
    pub fn start(&self, sql: &str, timeout: Duration, within: Option<&Transaction>) -> Running<'_> {
        let (milliseconds, bytes) = (timeout.as_millis().max(1), self.scan_bytes);
        let limits = format!("query_max_run_time={milliseconds}ms,query_max_scan_physical_bytes={bytes}B");
        let transaction =
            within.map_or(HeaderValue::from_static("NONE"), |transaction| transaction.id.clone());
        let first = self.post(sql).header("x-trino-session", limits).header(TRANSACTION, transaction);
        Running { client: self, first: Some(first), next: None }
    }

    pub async fn begin(&self, timeout: Duration) -> Result<Transaction<'_>, Failure> {
        let (mut running, mut begun) = (self.start("START TRANSACTION READ ONLY", timeout, None), None);
        while let Some(page) = running.page().await? {
            begun = begun.or_else(|| Some(Transaction { client: self, id: page.started_transaction? }));
        }
        begun.ok_or_else(|| errors::not_trino(&self.address).into())
    }

    /// Any request can be sent again: a page is kept until the next is asked for, and a statement does not start
    /// before its first is.
    async fn fetch(&self, request: RequestBuilder) -> Result<Page, Failure> {
        let (give_up, mut pause, mut breaks) = (Instant::now() + self.patience, FIRST_PAUSE, 0);
        loop {
            let attempt = request.try_clone().ok_or_else(|| errors::not_trino(&self.address))?;
            let wait = match self.attempt(attempt).await {
                Ok(Reply::Page(page)) => {
                    return page.error.clone().map_or(Ok(*page), |error| Err(error.into()));
                }
                Ok(Reply::Failed(error)) => return Err(error.into()),
                Ok(Reply::Busy(status, asked)) if Instant::now() + asked.unwrap_or(pause) > give_up => {
                    return Err(errors::busy(&self.address, status).into());
                }
                Ok(Reply::Busy(_, asked)) => asked.unwrap_or(pause).max(FIRST_PAUSE),
                Err(cause) if cause.is_connect() || cause.is_timeout() || breaks == 2 => {
                    return Err(errors::transport(&self.address, &cause).into());
                }
                Err(_) => {
                    breaks += 1;
                    pause
                }
            };
            tokio::time::sleep(wait).await;
            pause = (pause * 2).min(LONGEST_PAUSE);
        }
    }

    async fn attempt(&self, request: RequestBuilder) -> reqwest::Result<Reply> {
        let mut response = request.send().await?;
        let (status, headers, mut body) =
            (response.status(), std::mem::take(response.headers_mut()), Vec::new());
        while let Some(chunk) = response.chunk().await? {
            body.extend_from_slice(&chunk);
            if body.len() > MOST_PAGE_BYTES {
                return Ok(Reply::Failed(too_large_to_hold()));
            }
        }
        Ok(match status.as_u16() {
            429 | 502..=504 => {
                let seconds =
                    headers.get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse::<u32>().ok());
                Reply::Busy(status, seconds.map(|seconds| Duration::from_secs(seconds.into())))
            }
            200 if body.is_empty() => Reply::Busy(status, None),
            200 => match serde_json::from_slice::<Page>(&body) {
                Ok(page) => {
                    let started_transaction = headers.get("x-trino-started-transaction-id").cloned();
                    Reply::Page(Box::new(Page { started_transaction, ..page }))
                }
                Err(_) => Reply::Failed(errors::not_trino(&self.address)),
            },
            _ => Reply::Failed(errors::status(&self.address, status)),
        })
    }

    fn next_of(&self, page: &Page) -> Result<Option<Url>> {
        let next = page.next_uri.as_deref().map(Url::parse).transpose();
        Ok(next.map_err(|_| errors::not_trino(&self.address))?.map(|next| self.at(next.path(), next.query())))
    }

    /// Sends a request and follows its pages, unawaited. If that fails, the cluster's own time limits end the work.
    fn run_errand(&self, request: RequestBuilder) {
        let Ok(runtime) = tokio::runtime::Handle::try_current() else { return };
        let errands = Mutex::default();
        let client = Self {
            http: self.http.clone(),
            origin: self.origin.clone(),
            address: self.address.clone(),
            errands,
            ..*self
        };
        let errand = runtime.spawn(async move {
            let mut next = Some(request);
            while let Some(request) = next.take() {
                let url = client.fetch(request).await.ok().and_then(|page| client.next_of(&page).ok()?);
                next = url.map(|url| client.http.get(url));
            }
        });
        let mut errands = self.errands.lock();
        errands.retain(|errand| !errand.is_finished());
        errands.push(errand);
    }

    pub async fn close(&self) {
        let errands = std::mem::take(&mut *self.errands.lock());
        futures::future::join_all(errands).await;
    }
}

enum Reply {
    Page(Box<Page>),
    /// With the wait that the server asks for.
    Busy(StatusCode, Option<Duration>),
    Failed(tablekeep_domain::Error),
}

impl Running<'_> {
    pub async fn page(&mut self) -> Result<Option<Page>, Failure> {
        let following = || self.next.clone().map(|next| self.client.http.get(next));
        let Some(request) = self.first.take().or_else(following) else { return Ok(None) };
        let page = self.client.fetch(request).await?;
        self.next = self.client.next_of(&page)?;
        Ok(Some(page))
    }
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if let Some(next) = self.next.take() {
            self.client.run_errand(self.client.http.delete(next));
        }
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        self.client.run_errand(self.client.post("ROLLBACK").header(TRANSACTION, self.id.clone()));
    }
}
