//! The build script of each package whose tests need something that a machine may lack. It sets a `cfg` for each
//! variable that is set, so that such a test shows as ignored and not as passed:
//!
//!     #[cfg_attr(not(samples), ignore = "needs TABLEKEEP_SAMPLES")]

const CFGS: &[(&str, &str)] = &[
    ("samples", "TABLEKEEP_SAMPLES"),
    ("real_model", "TABLEKEEP_TEST_MODEL_URL"),
    ("tpch", "TABLEKEEP_TEST_TPCH"),
];

fn main() {
    for (cfg, variable) in CFGS {
        println!("cargo::rustc-check-cfg=cfg({cfg})");
        println!("cargo::rerun-if-env-changed={variable}");
        if std::env::var_os(variable).is_some_and(|value| !value.is_empty()) {
            println!("cargo::rustc-cfg={cfg}");
        }
    }
}
