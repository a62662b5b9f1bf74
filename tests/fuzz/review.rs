//! No query makes `TERM`, the review or masking panic or hang, and none shows an email address.

#![no_main]

mod shop;

use std::time::Duration;

use shop::{OWNER, RUNTIME, unless_refused};
use tablekeep_core::SqlRequest;
use tokio_util::sync::CancellationToken;

libfuzzer_sys::fuzz_target!(|sql: &str| {
    let question = Some("What are the revenue and the average order of a gift?");
    let request = SqlRequest { sql, question, timeout: Some(Duration::from_millis(500)) };
    let result = RUNTIME.block_on(OWNER.tool_sql("shop", request, &CancellationToken::new()));
    if let Some(result) = unless_refused(result) {
        assert!(sql.contains('@') || !format!("{result:?}").contains("@example."), "{result:?}");
    }
});
