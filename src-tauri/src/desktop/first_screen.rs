//! What the first screen shows, read while the web view starts and handed over inside the page.

use std::borrow::Cow;
use std::sync::Mutex;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Map, Value, json};
use tablekeep_core::Owner;
use tauri::async_runtime;

const READS: [&str; 3] = ["connections", "following", "overview"];
/// After that the page is sent without them, and asks for them itself.
const LONGEST_WAIT: Duration = Duration::from_millis(300);

/// Only the first load gets it, since a reload may come much later.
pub struct FirstScreen(Mutex<Option<Receiver<String>>>);

impl FirstScreen {
    pub fn read(owner: Option<Owner>) -> Self {
        let (sender, receiver) = channel();
        async_runtime::spawn(async move {
            let Some(owner) = owner else { return };
            let mut results = Map::new();
            for name in READS {
                // The page makes a read that failed again, and shows why.
                if let Ok(result) = owner.call(name, json!({})).await {
                    results.insert(name.to_owned(), json!(result));
                }
            }
            let _ = sender.send(Value::Object(results).to_string());
        });
        Self(Mutex::new(Some(receiver)))
    }

    pub fn add_to(&self, page: &mut Cow<'static, [u8]>) {
        let receiver = self.0.lock().ok().and_then(|mut receiver| receiver.take());
        if let Some(json) = receiver.and_then(|receiver| receiver.recv_timeout(LONGEST_WAIT).ok()) {
            // With no "<" in it, no name can end the element.
            let json = json.replace('<', "\\u003c");
            let element =
                format!(r#"<script type="application/json" id="first-screen">{json}</script></body>"#);
            *page = String::from_utf8_lossy(page).replacen("</body>", &element, 1).into_bytes().into();
        }
    }
}
