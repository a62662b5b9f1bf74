//! What the server keeps for each person who has called. Nothing here is shared between two people, so one's MCP
//! session is unknown under another's token.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::{HeaderMap, Request};
use parking_lot::Mutex;
use rmcp::transport::common::http_header::HEADER_SESSION_ID;
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{
    SessionManager, StreamableHttpServerConfig, StreamableHttpService,
};
use tablekeep_core::{CancellationToken, Error, Identity, OwnGlossary, Owner, Result};
use tokio::sync::OnceCell;

use super::routes::Response;
use crate::mcp::{Caller, Calls, Lanes, Tools, Turns};

const MINUTE: Duration = Duration::from_secs(60);
/// Many hosts never end a session, so the one that was used longest ago makes room.
const MOST_SESSIONS: usize = 16;
const FORGOTTEN_AFTER: Duration = Duration::from_secs(24 * 3600);

/// For each person.
#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub(crate) requests_a_minute: u32,
    pub(crate) queries_at_once: u32,
}

pub(crate) struct Guests {
    by_id: Mutex<HashMap<String, Arc<OnceCell<Arc<Guest>>>>>,
    limits: Limits,
    lanes: Lanes,
    calls: Calls,
    /// Ends the calls, which can still say so.
    pub(super) stopping: CancellationToken,
    end: CancellationToken,
}

pub(super) struct Guest {
    pub(super) glossary: OwnGlossary,
    service: StreamableHttpService<Tools, LocalSessionManager>,
    sessions: Arc<LocalSessionManager>,
    /// The last used first.
    session_ids: Mutex<VecDeque<String>>,
    /// What one request costs of the minute.
    cost: Duration,
    /// When all the requests so far will have been paid off.
    busy_until: Mutex<Instant>,
}

impl Guests {
    pub(crate) fn new(limits: Limits) -> Self {
        let (by_id, calls, stopping, end) = Default::default();
        Self { by_id, limits, lanes: Lanes::for_everyone(), calls, stopping, end }
    }

    pub(super) async fn of(&self, owner: &Owner, identity: &Identity) -> Result<Arc<Guest>> {
        let place = {
            let mut by_id = self.by_id.lock();
            let place = by_id.entry(identity.id().to_owned()).or_default();
            // One who signs in at a provider can call again after their glossary was erased.
            if place.initialized() && !owner.has_glossary_of(identity.id()) {
                *place = Arc::default();
            }
            place.clone()
        };
        let welcome = || async {
            let (owner, identity) = (owner.clone(), identity.clone());
            let glossary = tokio::task::spawn_blocking(move || owner.glossary_of(&identity)).await;
            glossary.map_err(Error::internal)?.map(|glossary| Arc::new(self.guest(glossary)))
        };
        place.get_or_try_init(welcome).await.cloned()
    }

    fn guest(&self, glossary: OwnGlossary) -> Guest {
        let mut sessions = LocalSessionManager::default();
        // No stream is resumed, so no reply is kept.
        sessions.session_config.sse_retry = None;
        sessions.session_config.completed_cache_ttl = Duration::ZERO;
        sessions.session_config.keep_alive = Some(FORGOTTEN_AFTER);
        // Host and Origin are checked earlier, for every route.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_sse_retry(None)
            .with_json_response(true)
            .with_cancellation_token(self.end.child_token());
        let turns = Turns::new(self.limits.queries_at_once as usize, self.lanes.clone());
        let (caller, calls) = (Caller::Served(Arc::new(turns), Arc::default()), self.calls.clone());
        let tools = move || Ok(Tools { caller: caller.clone(), calls: calls.clone() });
        let sessions = Arc::new(sessions);
        Guest {
            glossary,
            service: StreamableHttpService::new(tools, sessions.clone(), config),
            sessions,
            session_ids: Mutex::default(),
            cost: MINUTE / self.limits.requests_a_minute,
            busy_until: Mutex::new(Instant::now()),
        }
    }

    /// Closes the files of those who were removed, or have not called for long.
    pub(super) fn sweep(&self, owner: &Owner) {
        self.by_id.lock().retain(|id, place| {
            let is_active = |guest: &Arc<Guest>| guest.busy_until.lock().elapsed() < FORGOTTEN_AFTER;
            place.get().is_none_or(|guest| is_active(guest) && owner.has_glossary_of(id))
        });
    }

    pub(super) async fn close(&self) {
        self.end.cancel();
        self.calls.close().await;
        self.by_id.lock().clear();
    }
}

fn session_id(headers: &HeaderMap) -> Option<String> {
    Some(headers.get(HEADER_SESSION_ID)?.to_str().ok()?.to_owned())
}

impl Guest {
    /// Counts a request, or says how long until one is allowed. A whole minute's may come at once.
    pub(super) fn count_request(&self) -> Result<(), Duration> {
        let (mut busy_until, now) = (self.busy_until.lock(), Instant::now());
        let until = now.max(*busy_until) + self.cost;
        if until > now + MINUTE {
            return Err(until - (now + MINUTE));
        }
        *busy_until = until;
        Ok(())
    }

    pub(super) async fn handle(&self, request: Request<Full<Bytes>>) -> Response {
        let continued = session_id(request.headers());
        let response = self.service.handle(request).await;
        let used =
            continued.or_else(|| session_id(response.headers())).filter(|_| response.status().is_success());
        if let Some(oldest) = used.and_then(|id| self.note_use(id)) {
            let _ = self.sessions.close_session(&oldest.into()).await;
        }
        response
    }

    /// Gives the session that has to make room, if one does.
    fn note_use(&self, id: String) -> Option<String> {
        let mut ids = self.session_ids.lock();
        ids.retain(|other| *other != id);
        ids.push_front(id);
        if ids.len() > MOST_SESSIONS { ids.pop_back() } else { None }
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.service.config.cancellation_token.cancel();
    }
}
