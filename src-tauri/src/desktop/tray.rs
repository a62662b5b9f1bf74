//! The tray icon, with the count of tables that need action.

use std::panic::AssertUnwindSafe;

use tauri::menu::{MenuBuilder, MenuItem};
use tauri::tray::{TrayIcon, TrayIconBuilder};
use tauri::{AppHandle, Manager, Wry};

pub struct Tray {
    icon: TrayIcon,
    count: MenuItem<Wry>,
}

impl Tray {
    /// Whether the icon can now be seen.
    pub fn add(handle: &AppHandle) -> bool {
        // On Linux the tray's library is loaded at first use, and its absence is a panic.
        match std::panic::catch_unwind(AssertUnwindSafe(|| Self::build(handle))) {
            Ok(Ok(tray)) => _ = handle.manage(tray),
            _ => tracing::warn!("could not add the tray icon"),
        }
        Self::is_shown(handle)
    }

    pub fn is_shown(handle: &AppHandle) -> bool {
        handle.try_state::<Self>().is_some() && desktop_has_tray()
    }

    fn build(handle: &AppHandle) -> tauri::Result<Self> {
        let count = MenuItem::new(handle, "Tablekeep", false, None::<&str>)?;
        let menu = MenuBuilder::new(handle)
            .item(&count)
            .separator()
            .text("open", "Open Tablekeep")
            .text("quit", "Quit")
            .build()?;
        let icon = TrayIconBuilder::new()
            .icon(tauri::include_image!("icons/128x128.png"))
            .menu(&menu)
            .on_menu_event(|handle, event| match event.id.as_ref() {
                "quit" => handle.exit(0),
                _ => crate::show_window(handle),
            })
            .build(handle)?;
        Ok(Self { icon, count })
    }

    /// In three places, because no one of them shows on every desktop.
    pub fn show_count(&self, count: u32) -> tauri::Result<()> {
        let sentence = match count {
            0 => "No tables need action".to_owned(),
            1 => "1 table needs action".to_owned(),
            _ => format!("{count} tables need action"),
        };
        self.count.set_text(&sentence)?;
        self.icon.set_tooltip(Some(format!("Tablekeep: {sentence}")))?;
        self.icon.set_title(Some(if count == 0 { String::new() } else { count.to_string() }))
    }
}

/// Adding an icon succeeds even where nothing displays it, as on plain GNOME, so the desktop is asked.
#[cfg(target_os = "linux")]
fn desktop_has_tray() -> bool {
    const WATCHER: &str = "org.kde.StatusNotifierWatcher";
    let ask = || -> zbus::Result<bool> {
        let bus = zbus::blocking::Connection::session()?;
        zbus::blocking::Proxy::new(&bus, WATCHER, "/StatusNotifierWatcher", WATCHER)?
            .get_property("IsStatusNotifierHostRegistered")
    };
    ask().unwrap_or(false)
}

#[cfg(not(target_os = "linux"))]
fn desktop_has_tray() -> bool {
    true
}
