//! A workspace with the sample shop and a few terms, for the targets that go through core.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use tablekeep_core::{AnalysisRequest, ErrorCode, Owner, Result, Selection, SystemClock};
use tablekeep_glossary::{Entry, GlossaryScope, Link};
use tokio::runtime::Runtime;

const TERMS: [(&str, &str); 3] = [
    ("revenue", "SUM(AMT) WHERE STATUS_CODE <> 'C'"),
    ("gift", "GIFT_YN = 'Y'"),
    ("average order", "TERM('revenue') / COUNT(*)"),
];

pub static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
/// libFuzzer ends the process without dropping anything, so `scripts/fuzz` removes it.
pub static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| tempfile::tempdir().unwrap().keep());
pub static OWNER: LazyLock<Owner> = LazyLock::new(|| RUNTIME.block_on(analyzed_shop()).unwrap());

async fn analyzed_shop() -> Result<Owner> {
    let owner = Owner::open(&FOLDER.join("workspace"), Arc::new(SystemClock))?;
    let administrator = owner.administrator()?;
    administrator.add_sample_shop().await?;
    let request = AnalysisRequest {
        connection: "shop".into(),
        tables: Selection::All,
        fresh: false,
        without_model: true,
    };
    administrator.request_analysis(request).await?.run().await?;
    for (term, formula) in TERMS {
        let entry = Entry {
            term: term.into(),
            definition: term.into(),
            formula: Some(formula.into()),
            links: vec![Link { connection: "shop".into(), table: "ORDERS".into() }],
            ..Entry::default()
        };
        owner.add_term(GlossaryScope::Organization, entry)?;
    }
    Ok(owner)
}

/// Any input may be refused, but never for a fault of Tablekeep's own.
pub fn unless_refused<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| assert_ne!(error.code, ErrorCode::Internal, "{error}")).ok()
}
