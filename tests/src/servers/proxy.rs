//! A loopback proxy that makes a server distant or unreliable.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::thread;
use std::time::{Duration, Instant};

/// How much of an answer gets through before a fault.
const BYTES_BEFORE_FAULT: usize = 600;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The connection is closed.
    Cut,
    /// The connection stays open and silent for as long as the server's end does.
    Stall,
}

#[derive(Default)]
struct Shared {
    /// Strikes the next connection that sends this text.
    planned: Mutex<Option<(String, Fault)>>,
    has_struck: AtomicBool,
    is_closed: AtomicBool,
    /// What the server has sent on each connection, while recording.
    answers: Mutex<Option<Vec<Vec<u8>>>>,
}

pub struct Proxy {
    port: u16,
    server_port: u16,
    shared: Arc<Shared>,
}

impl Proxy {
    pub fn start(server_port: u16, round_trip: Duration) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self { port: listener.local_addr().unwrap().port(), server_port, shared: Arc::default() };
        let shared = Arc::clone(&proxy.shared);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                if shared.is_closed.load(Ordering::SeqCst) {
                    return;
                }
                if let Ok(server) = TcpStream::connect(("127.0.0.1", server_port)) {
                    join(&client, &server, round_trip / 2, &shared);
                }
            }
        });
        proxy
    }

    /// A URL of the server, through this proxy and in the clear.
    pub fn url(&self, direct: &str) -> String {
        direct.replace(&format!(":{}/", self.server_port), &format!(":{}/", self.port)) + "?sslmode=disable"
    }

    /// Once, in the middle of the answer to a request that holds `text`.
    pub fn plan(&self, fault: Fault, text: &str) {
        *self.shared.planned.lock().unwrap() = Some((text.into(), fault));
    }

    pub fn has_struck(&self) -> bool {
        self.shared.has_struck.load(Ordering::SeqCst)
    }

    /// The server's bytes on each connection that `work` opens.
    pub fn record(&self, work: impl FnOnce()) -> Vec<Vec<u8>> {
        *self.shared.answers.lock().unwrap() = Some(Vec::new());
        work();
        self.shared.answers.lock().unwrap().take().unwrap()
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.shared.is_closed.store(true, Ordering::SeqCst);
        let _ = TcpStream::connect(("127.0.0.1", self.port));
    }
}

fn join(client: &TcpStream, server: &TcpStream, delay: Duration, shared: &Arc<Shared>) {
    let fault = Arc::new(OnceLock::new());
    let (for_requests, armed) = (Arc::clone(shared), Arc::clone(&fault));
    carry(client, server, delay, move |request| {
        let is_meant = |(text, _): &mut (String, _)| String::from_utf8_lossy(request).contains(text.as_str());
        if let Some((_, planned)) = for_requests.planned.lock().unwrap().take_if(is_meant) {
            armed.get_or_init(|| planned);
        }
        true
    });
    let place = shared.answers.lock().unwrap().as_mut().map(|answers| {
        answers.push(Vec::new());
        answers.len() - 1
    });
    let (shared, mut allowed) = (Arc::clone(shared), BYTES_BEFORE_FAULT);
    carry(server, client, delay, move |answer| {
        if let Some((answers, place)) = shared.answers.lock().unwrap().as_mut().zip(place) {
            answers[place].extend_from_slice(answer);
        }
        let Some(fault) = fault.get() else { return true };
        answer.truncate(allowed);
        allowed -= answer.len();
        shared.has_struck.fetch_or(allowed == 0, Ordering::SeqCst);
        allowed > 0 || *fault == Fault::Stall
    });
}

/// Passes each piece on `delay` after it came, until either end closes or `inspect` says to stop.
fn carry(
    from: &TcpStream,
    to: &TcpStream,
    delay: Duration,
    mut inspect: impl FnMut(&mut Vec<u8>) -> bool + Send + 'static,
) {
    let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
    let (queue, queued) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = vec![0; 256 * 1024];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            let mut piece = buffer[..length].to_vec();
            let goes_on = inspect(&mut piece);
            if queue.send((Instant::now() + delay, piece)).is_err() || !goes_on {
                break;
            }
        }
    });
    thread::spawn(move || {
        let _ = to.set_nodelay(true);
        for (due, piece) in queued {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            if to.write_all(&piece).is_err() {
                break;
            }
        }
        let _ = to.shutdown(Shutdown::Both);
    });
}
