//! What every source must do, checked against each real engine.

/// Runs each named `async fn(Engine)` as a test per engine.
macro_rules! on {
    ([$($module:ident: $engine:ident),+] $tests:tt) => { $(on!(@engine $module $engine $tests);)+ };
    (@engine $module:ident Trino $tests:tt) => { on!(@tests $module Trino #[ignore = "needs scripts/trino"] $tests); };
    (@engine $module:ident $engine:ident $tests:tt) => { on!(@tests $module $engine #[cfg(test)] $tests); };
    (@tests $module:ident $engine:ident #[$mark:meta] [$($test:ident),+ $(,)?]) => {
        mod $module {
            $(#[tokio::test]
            #[$mark]
            async fn $test() {
                super::$test(tablekeep_domain::Engine::$engine).await;
            })+
        }
    };
}

mod budget;
mod certificates;
mod faults;
mod interruptions;
mod listing;
mod logins;
mod queries;
mod reading;
mod remote;
mod ssh_password;
mod support;
mod unusual_tables;
mod urls;
