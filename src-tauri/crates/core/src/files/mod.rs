//! The workspace's decisions as a folder of YAML files: exporting them, and applying the folder.

mod agreement;
mod apply;
mod documents;
mod export;
mod file_names;
mod fitting;
mod folder;
mod plan;
mod screening;
mod yaml;

use std::path::PathBuf;

pub use self::apply::ApplyRequest;
pub use self::export::Exported;
pub use self::plan::{Plan, PlanAction, PlanField, PlanOutcome, PlanStep};

operations! { session;
    export_files(folder: PathBuf, replace: bool) -> Exported = session.administrator()?.export_files(&folder, replace);
    apply_files(request: ApplyRequest) -> Plan = session.administrator()?.apply_files(&request).await;
}
