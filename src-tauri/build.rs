fn main() {
    #[cfg(feature = "desktop")]
    {
        page::build_if_stale();
        tauri_build::build();
    }
}

/// The window's page is embedded in the binary, so a plain `cargo build` or `cargo install` has to make it.
#[cfg(feature = "desktop")]
mod page {
    use std::{fs, path::Path, process::Command, time::SystemTime};

    const SOURCES: [&str; 5] = ["ui/src", "ui/index.html", "icons/icon.svg", "vite.config.ts", LOCK];
    const LOCK: &str = "package-lock.json";
    const INSTALLED: &str = "node_modules/.package-lock.json";
    const PAGE: &str = "ui/dist/index.html";

    pub fn build_if_stale() {
        for path in SOURCES.iter().chain(&[PAGE]) {
            println!("cargo::rerun-if-changed={path}");
        }
        let edited = SOURCES.iter().filter_map(last_change).max().expect("the window's sources are missing");
        if last_change(PAGE) >= Some(edited) {
            return;
        }
        if last_change(INSTALLED) < last_change(LOCK) {
            npm(&["ci", "--include=dev", "--no-audit", "--no-fund"]);
        }
        npm(&["run", "build"]);
        // Cargo would take a page written during this run for a change, and build everything again.
        fs::File::options()
            .write(true)
            .open(PAGE)
            .and_then(|page| page.set_modified(edited))
            .expect("the build wrote no page");
    }

    fn last_change(path: impl AsRef<Path>) -> Option<SystemTime> {
        let own = fs::metadata(&path).and_then(|file| file.modified()).ok();
        let entries = fs::read_dir(&path).into_iter().flatten().flatten();
        entries.map(|entry| last_change(entry.path())).fold(own, Option::max)
    }

    fn npm(arguments: &[&str]) {
        let status = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" }).args(arguments).status();
        let status = status.unwrap_or_else(|cause| {
            panic!(
                "Could not run npm: {cause}. Install Node.js 20.19 or later, \
                 or build only the command with --no-default-features."
            )
        });
        assert!(status.success(), "`npm {}` failed.", arguments.join(" "));
    }
}
