use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use parking_lot::Mutex;

const IDLE_TIME: Duration = Duration::from_secs(10);

type Waiting<T> = Mutex<Vec<(T, Instant)>>;

/// Connections between uses. One that nobody takes is closed.
pub(crate) struct Idle<T> {
    waiting: Arc<Waiting<T>>,
    close: fn(T) -> BoxFuture<'static, ()>,
}

fn remove<T>(waiting: &Waiting<T>, idle_for: Duration) -> Vec<T> {
    let mut waiting = waiting.lock();
    waiting
        .extract_if(.., |(_, since)| since.elapsed() >= idle_for)
        .map(|(connection, _)| connection)
        .collect()
}

impl<T: Send + 'static> Idle<T> {
    pub fn new(close: fn(T) -> BoxFuture<'static, ()>) -> Self {
        Self { waiting: Arc::default(), close }
    }

    pub fn take(&self) -> Option<T> {
        self.waiting.lock().pop().map(|(connection, _)| connection)
    }

    pub fn put(&self, connection: T) {
        self.waiting.lock().push((connection, Instant::now()));
        let (waiting, close) = (Arc::downgrade(&self.waiting), self.close);
        tokio::spawn(async move {
            tokio::time::sleep(IDLE_TIME).await;
            let expired = waiting.upgrade().map(|waiting| remove(&waiting, IDLE_TIME)).unwrap_or_default();
            futures::future::join_all(expired.into_iter().map(close)).await;
        });
    }

    pub async fn close_all(&self) {
        futures::future::join_all(remove(&self.waiting, Duration::ZERO).into_iter().map(self.close)).await;
    }
}
