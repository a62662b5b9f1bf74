//! A Tauri window with nothing in it, which the window's start is timed beside.

fn main() -> tauri::Result<()> {
    tauri::Builder::default().run(tauri::generate_context!("tests/e2e/empty-window/tauri.conf.json"))
}
