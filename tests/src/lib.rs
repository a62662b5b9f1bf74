//! What the tests share: real servers on loopback, and workspaces driven through the real command.

pub mod clock;
pub mod fixtures;
pub mod keyring;
pub mod model_server;
pub mod samples;
pub mod served;
pub mod servers;
pub mod workspace;

/// Makes a test per engine out of each `fn name(engine: Engine)`.
#[macro_export]
macro_rules! on_each_engine {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            use tablekeep_domain::Engine;

            #[test]
            fn postgres() {
                super::$test(Engine::Postgres);
            }

            #[test]
            fn mysql() {
                super::$test(Engine::Mysql);
            }

            #[test]
            fn sqlite() {
                super::$test(Engine::Sqlite);
            }
        }
    )*};
}
