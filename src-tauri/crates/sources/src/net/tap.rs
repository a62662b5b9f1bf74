//! Watches what a server sends, for what the driver neither bounds nor passes on: the size of a row, and
//! PostgreSQL's notices and key for cancelling.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use parking_lot::Mutex;
use tablekeep_domain::{Address, TlsMode};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};

use super::{Socket, Wire};

/// The driver holds a whole row in memory, twice over on MySQL.
const LARGEST_ROW: usize = 8 << 20;
const HEADER: usize = 5;
const KEPT_BYTES: usize = 2_000;
const KEPT_NOTICES: usize = 20;

pub(crate) struct Tap {
    pub(super) wire: Wire,
    /// The way by which this connection reached its server.
    pub(super) route: (Address, TlsMode),
    seen: Mutex<Seen>,
}

#[derive(Default)]
struct Seen {
    bounds_rows: bool,
    bytes_since_row: usize,
    has_cut: bool,
    cancel_key: Vec<u8>,
    notices: Vec<String>,
}

impl Tap {
    pub(super) fn new(wire: Wire, address: &Address, mode: TlsMode) -> Arc<Self> {
        Arc::new(Self { wire, route: (address.clone(), mode), seen: Mutex::default() })
    }

    /// `server` must be between two messages.
    pub(super) fn on(self: &Arc<Self>, server: Socket) -> Socket {
        let message = match self.wire {
            Wire::Postgres => Some(Message::default()),
            Wire::Mysql => None,
        };
        Box::new(Tapped { server, tap: Arc::clone(self), message })
    }

    /// While set, a row that is too large to hold cuts the connection.
    pub(super) fn bound_rows(&self, bounds_rows: bool) {
        let mut seen = self.seen.lock();
        (seen.bounds_rows, seen.bytes_since_row) = (bounds_rows, 0);
    }

    pub(super) fn row_was_taken(&self) {
        self.seen.lock().bytes_since_row = 0;
    }

    pub(super) fn has_cut(&self) -> bool {
        self.seen.lock().has_cut
    }

    pub(super) fn cancel_key(&self) -> Vec<u8> {
        self.seen.lock().cancel_key.clone()
    }

    pub(super) fn take_notices(&self) -> Vec<String> {
        std::mem::take(&mut self.seen.lock().notices)
    }
}

/// The PostgreSQL message that is passing.
#[derive(Default)]
struct Message {
    /// Its kind and length and, if it is of interest, the start of its body.
    kept: Vec<u8>,
    bytes_left: usize,
}

impl Message {
    fn follow(&mut self, mut bytes: &[u8], seen: &mut Seen) {
        while !bytes.is_empty() {
            if self.kept.len() < HEADER {
                let (header, rest) = bytes.split_at(bytes.len().min(HEADER - self.kept.len()));
                self.kept.extend_from_slice(header);
                let [_, a, b, c, d] = self.kept[..] else { return };
                (bytes, self.bytes_left) =
                    (rest, (u32::from_be_bytes([a, b, c, d]) as usize).saturating_sub(4));
                // The driver would reserve all of it at once.
                seen.has_cut |= seen.bounds_rows && self.bytes_left > LARGEST_ROW;
            }
            let (body, rest) = bytes.split_at(bytes.len().min(self.bytes_left));
            (bytes, self.bytes_left) = (rest, self.bytes_left - body.len());
            if matches!(self.kept[0], b'K' | b'N') {
                self.kept.extend(body.iter().take(KEPT_BYTES - self.kept.len()));
            }
            if self.bytes_left == 0 {
                self.end(seen);
            }
        }
    }

    fn end(&mut self, seen: &mut Seen) {
        let body = &self.kept[HEADER..];
        match self.kept[0] {
            b'K' => seen.cancel_key = body.to_vec(),
            b'N' if seen.notices.len() < KEPT_NOTICES => {
                let text = body.split(|byte| *byte == 0).find_map(|field| field.strip_prefix(b"M"));
                let text = text.map(|text| String::from_utf8_lossy(text).into_owned());
                let new = text.filter(|text| !seen.notices.contains(text));
                seen.notices.extend(new);
            }
            _ => {}
        }
        self.kept.clear();
    }
}

struct Tapped {
    server: Socket,
    tap: Arc<Tap>,
    /// Absent on MySQL.
    message: Option<Message>,
}

impl AsyncRead for Tapped {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let (Self { server, tap, message }, before) = (self.get_mut(), buffer.filled().len());
        ready!(Pin::new(server).poll_read(cx, buffer))?;
        let (bytes, mut seen) = (&buffer.filled()[before..], tap.seen.lock());
        if let Some(message) = message {
            message.follow(bytes, &mut seen);
        } else if seen.bounds_rows {
            seen.bytes_since_row += bytes.len();
            seen.has_cut |= seen.bytes_since_row > LARGEST_ROW;
        }
        if seen.has_cut {
            buffer.set_filled(before);
            return Poll::Ready(Err(io::ErrorKind::OutOfMemory.into()));
        }
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Tapped {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.server).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.server).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.server).poll_shutdown(cx)
    }
}
