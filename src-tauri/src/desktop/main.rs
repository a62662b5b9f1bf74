//! The window and its tray icon, around the core.

#![cfg_attr(not(debug_assertions), windows_subsystem = "windows")]

mod background;
mod first_screen;
mod tray;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::time::Duration;

use serde_json::Value;
use tablekeep_core::{Owner, Result, TurnId, TurnProgress};
use tauri::ipc::{Channel, Response};
use tauri::{AppHandle, Manager, RunEvent, State, WebviewWindowBuilder, WindowEvent};

use crate::first_screen::FirstScreen;
use crate::tray::Tray;

/// Given at login, when only the tray icon should appear.
const HIDDEN: &str = "--hidden";
/// The tray and the checks wait this long, since they would hold up the first screen.
const FIRST_SCREEN_ALONE: Duration = Duration::from_millis(600);

/// A workspace that cannot be opened fails every operation with the reason, which the window then shows.
type Workspace = Result<Owner>;

#[tauri::command]
async fn call(
    workspace: State<'_, Workspace>,
    operation: String,
    args: Value,
    ticket: Option<u64>,
) -> Result<Response> {
    let json = workspace.inner().clone()?.call_with(ticket, &operation, args).await?;
    Ok(Response::new(String::from(Box::<str>::from(json))))
}

#[tauri::command]
async fn follow_turn(
    workspace: State<'_, Workspace>,
    turn: TurnId,
    progress: Channel<TurnProgress>,
) -> Result<()> {
    // Sending fails only when the page is gone.
    workspace.inner().clone()?.follow_turn(turn, |latest| drop(progress.send(latest))).await;
    Ok(())
}

fn show_window(handle: &AppHandle) {
    if let Some(window) = handle.get_webview_window("main") {
        let _ = window.show().and(window.unminimize()).and(window.set_focus());
    }
}

fn start_the_rest(handle: &AppHandle, workspace: Workspace, is_hidden: bool) {
    if !Tray::add(handle) && is_hidden {
        show_window(handle);
    }
    if let Ok(owner) = workspace {
        background::start(handle, owner);
    }
}

fn main() -> tauri::Result<()> {
    let workspace: Workspace = Owner::open_default(None);
    let first_screen = FirstScreen::read(workspace.clone().ok());
    let mut context = tauri::generate_context!();
    // Instances find each other by this identifier, and each workspace may have one.
    if let (Ok(owner), Some(_)) = (&workspace, std::env::var_os("TABLEKEEP_HOME")) {
        let mut hasher = DefaultHasher::new();
        owner.home().canonicalize()?.hash(&mut hasher);
        context.config_mut().identifier += &format!(".w{:x}", hasher.finish());
    }

    let desktop = tauri::Builder::default()
        .plugin(tauri_plugin_single_instance::init(|handle, _, _| show_window(handle)))
        .plugin(tauri_plugin_autostart::Builder::new().arg(HIDDEN).build())
        .plugin(tauri_plugin_dialog::init())
        .plugin(tauri_plugin_notification::init())
        .manage(workspace.clone())
        .invoke_handler(tauri::generate_handler![call, follow_turn])
        .setup(move |desktop| {
            let handle = desktop.handle().clone();
            let is_hidden = workspace.is_ok() && std::env::args_os().any(|argument| argument == HIDDEN);
            WebviewWindowBuilder::from_config(&handle, &desktop.config().app.windows[0])?
                .visible(!is_hidden)
                .on_web_resource_request(move |request, response| {
                    if matches!(request.uri().path(), "/" | "/index.html") {
                        first_screen.add_to(response.body_mut());
                    }
                })
                .build()?;
            std::thread::spawn(move || {
                std::thread::sleep(if is_hidden { Duration::ZERO } else { FIRST_SCREEN_ALONE });
                handle.clone().run_on_main_thread(move || start_the_rest(&handle, workspace, is_hidden))
            });
            Ok(())
        })
        .on_window_event(|window, event| {
            if let WindowEvent::CloseRequested { api, .. } = event
                && Tray::is_shown(window.app_handle())
                && window.hide().is_ok()
            {
                api.prevent_close();
            }
        })
        .build(context)?;

    desktop.run(|handle, event| match event {
        RunEvent::Exit => background::stop(handle),
        #[cfg(target_os = "macos")]
        RunEvent::Reopen { .. } => show_window(handle),
        _ => {}
    });
    Ok(())
}
