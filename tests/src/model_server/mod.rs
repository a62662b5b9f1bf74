//! An HTTP server on loopback that plays a model from a script, in OpenAI's protocol and in Anthropic's.

mod answer;
mod wire;

use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

use serde_json::Value;
use tablekeep_model::{ModelSettings, Provider};

pub use self::answer::{Answer, Seen};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

type Script = Arc<dyn Fn(&Seen) -> Answer + Send + Sync>;

/// Stops when dropped.
pub struct ModelServer {
    server: Arc<tiny_http::Server>,
    shared: Arc<Shared>,
}

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

struct State {
    script: Script,
    seen: Vec<Seen>,
    /// Requests from this index on wait.
    held_from: usize,
}

impl ModelServer {
    /// Answers every request with [`Answer::valid`].
    pub fn start() -> Self {
        Self::scripted(Answer::valid)
    }

    /// The script runs on each request's own thread, so it may block.
    pub fn scripted(script: impl Fn(&Seen) -> Answer + Send + Sync + 'static) -> Self {
        let server = Arc::new(tiny_http::Server::http("127.0.0.1:0").expect("a free loopback port"));
        let state = State { script: Arc::new(script), seen: Vec::new(), held_from: usize::MAX };
        let shared = Arc::new(Shared { state: Mutex::new(state), changed: Condvar::new() });
        let (listener, for_requests) = (server.clone(), shared.clone());
        thread::spawn(move || {
            for request in listener.incoming_requests() {
                let shared = for_requests.clone();
                thread::spawn(move || shared.serve(request));
            }
        });
        Self { server, shared }
    }

    /// Gives these answers in order, and [`Answer::valid`] after them.
    pub fn answering(answers: Vec<Answer>) -> Self {
        Self::scripted(move |seen| answers.get(seen.index).cloned().unwrap_or_else(|| Answer::valid(seen)))
    }

    pub fn set_script(&self, script: impl Fn(&Seen) -> Answer + Send + Sync + 'static) {
        self.shared.lock().script = Arc::new(script);
    }

    /// The base URL for either protocol.
    pub fn url(&self) -> String {
        format!("http://{}/v1", self.server.server_addr())
    }

    pub fn settings(&self, provider: Provider) -> ModelSettings {
        ModelSettings { provider, name: "scripted".into(), base_url: Some(self.url()), ..Default::default() }
    }

    pub fn requests(&self) -> Vec<Seen> {
        self.shared.lock().seen.clone()
    }

    /// From now on, requests are recorded and then wait.
    pub fn hold(&self) {
        let mut state = self.shared.lock();
        state.held_from = state.held_from.min(state.seen.len());
    }

    /// Lets the oldest held request, or the next to arrive, be answered.
    pub fn release_one(&self) {
        self.set_held_from(|index| index.saturating_add(1));
    }

    pub fn release(&self) {
        self.set_held_from(|_| usize::MAX);
    }

    /// Blocks until this many requests have arrived since the start.
    pub fn wait_for_requests(&self, count: usize) {
        let waiting = |state: &mut State| state.seen.len() < count;
        let arrived = self
            .shared
            .changed
            .wait_timeout_while(self.shared.lock(), PATIENCE, waiting)
            .unwrap()
            .0
            .seen
            .len();
        assert!(arrived >= count, "only {arrived} of {count} model requests arrived");
    }

    fn set_held_from(&self, change: fn(usize) -> usize) {
        let mut state = self.shared.lock();
        state.held_from = change(state.held_from);
        self.shared.changed.notify_all();
    }
}

impl Drop for ModelServer {
    fn drop(&mut self) {
        self.release();
        self.server.unblock();
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn serve(&self, mut request: tiny_http::Request) {
        let Ok(body) = serde_json::from_reader::<_, Value>(request.as_reader()) else { return };
        let headers = request.headers().iter();
        let headers =
            headers.map(|header| (header.field.to_string().to_lowercase(), header.value.to_string()));
        let mut state = self.lock();
        let seen =
            Seen { index: state.seen.len(), path: request.url().into(), headers: headers.collect(), body };
        state.seen.push(seen.clone());
        self.changed.notify_all();
        let script =
            self.changed.wait_while(state, |state| seen.index >= state.held_from).unwrap().script.clone();
        // The client may have timed out or been killed meanwhile.
        let _ = request.respond(wire::response(&seen, script(&seen)));
    }
}
