//! The window's way in. Each feature lists its operations once, and that list yields both the router and the
//! TypeScript types.

mod typescript;

use futures::future::LocalBoxFuture;
use serde_json::Value;
use serde_json::value::RawValue;
use tablekeep_domain::{Error, Result};

pub(crate) use self::typescript::Declarations;
pub use self::typescript::typescript;
use crate::Owner;

pub(crate) struct Operation {
    pub(crate) name: &'static str,
    pub(crate) run: fn(Owner, Value) -> LocalBoxFuture<'static, Result<Box<RawValue>>>,
    pub(crate) declare: fn(&mut Declarations) -> String,
}

/// Defines `OPERATIONS` from lines of the form `name(argument: Type) -> Result = expression;`.
macro_rules! operations {
    ($session:ident; $($name:ident($($argument:ident: $type:ty),* $(,)?) -> $result:ty = $body:expr;)*) => {
        pub(crate) const OPERATIONS: &[$crate::operations::Operation] = &[$($crate::operations::Operation {
            name: stringify!($name),
            run: |$session, arguments| Box::pin(async move {
                #[derive(serde::Deserialize)]
                #[serde(deny_unknown_fields)]
                struct Arguments { $($argument: $type),* }
                let Arguments { $($argument),* } = serde_json::from_value(arguments)
                    .map_err(|error| $crate::Error::invalid(format!("That input is not valid: {error}.")))?;
                let _ = &$session;
                let result: $crate::Result<$result> = $body;
                serde_json::value::to_raw_value(&result?).map_err($crate::Error::internal)
            }),
            declare: |types| {
                let arguments = [$(types.argument::<$type>(stringify!($argument))),*];
                types.signature::<$result>(&arguments)
            },
        }),*];
    };
}

const FEATURES: &[&[Operation]] = &[
    crate::alerts::OPERATIONS,
    crate::analysis::OPERATIONS,
    crate::ask::OPERATIONS,
    crate::checks::OPERATIONS,
    crate::files::OPERATIONS,
    crate::evaluation::OPERATIONS,
    crate::glossary::OPERATIONS,
    crate::team::OPERATIONS,
    crate::connections::OPERATIONS,
    crate::maintenance::OPERATIONS,
    crate::model::OPERATIONS,
    crate::overview::OPERATIONS,
    crate::people::OPERATIONS,
    crate::report::OPERATIONS,
    crate::role_logins::OPERATIONS,
    crate::roles::OPERATIONS,
    crate::sample_shop::OPERATIONS,
    crate::stopping::OPERATIONS,
    crate::summary::OPERATIONS,
    crate::curation::OPERATIONS,
    crate::tables::OPERATIONS,
    crate::tools::OPERATIONS,
    crate::usage::OPERATIONS,
    crate::verified::OPERATIONS,
];

fn all() -> impl Iterator<Item = &'static Operation> {
    FEATURES.iter().copied().flatten()
}

impl Owner {
    /// With a ticket, the operation `stop_call` can end it early.
    pub async fn call_with(
        &self,
        ticket: Option<u64>,
        name: &str,
        arguments: Value,
    ) -> Result<Box<RawValue>> {
        let Some(ticket) = ticket else { return self.call(name, arguments).await };
        let result = self.stopped_by(self.tickets.token(ticket)).call(name, arguments).await;
        self.tickets.forget(ticket);
        result
    }

    /// Runs an operation on a thread of its own, so that one waiting for the disk holds up no other.
    pub async fn call(&self, name: &str, arguments: Value) -> Result<Box<RawValue>> {
        let operation = all().find(|operation| operation.name == name);
        let operation =
            operation.ok_or_else(|| Error::not_found(format!("There is no operation named {name}.")))?;
        let (session, runtime) = (self.clone(), tokio::runtime::Handle::current());
        let result =
            tokio::task::spawn_blocking(move || runtime.block_on((operation.run)(session, arguments)));
        result.await.map_err(Error::internal)?.inspect_err(|error| {
            tracing::warn!(operation = operation.name, code = ?error.code, "operation failed");
        })
    }
}
