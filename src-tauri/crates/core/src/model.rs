//! Which model the workspace uses.

use std::sync::Arc;

use tablekeep_domain::{Error, ErrorCode, Result, SecretPlace};
use tablekeep_model::{Model, ModelSettings, Usage};

use crate::secrets::{self, PendingSecret};
use crate::{App, SecretInput};

const SETTING: &str = "model";

operations! { app;
    model_settings() -> Option<ModelSettings> = app.model_settings();
    set_model(settings: ModelSettings, key: SecretInput) -> ModelSettings = app.set_model(settings, key).await;
    test_model(settings: ModelSettings, key: SecretInput) -> Usage = app.test_model(&settings, key).await;
    clear_model() -> () = app.clear_model().await;
}

#[derive(Clone)]
pub(crate) struct ConfiguredModel {
    pub(crate) settings: ModelSettings,
    pub(crate) client: Arc<dyn Model>,
}

impl App {
    pub fn model_settings(&self) -> Result<Option<ModelSettings>> {
        self.personal.read(|db| db.setting(SETTING))
    }

    pub fn required_model_settings(&self) -> Result<ModelSettings> {
        self.model_settings()?.ok_or_else(no_model)
    }

    /// The key is `key`, whatever `settings` says.
    pub async fn set_model(&self, settings: ModelSettings, key: SecretInput) -> Result<ModelSettings> {
        settings.validate()?;
        let old_key = self.model_settings()?.map(|old| old.key).unwrap_or_default();
        let key = self.key_for(&settings, key)?;
        let settings = ModelSettings { key: key.place.clone(), ..settings };
        let commit = || self.personal.write(|db| db.put_setting(SETTING, &settings));
        secrets::replace(&[&key], &[&old_key], commit).await?;
        Ok(settings)
    }

    /// Sends one small request, and stores nothing.
    pub async fn test_model(&self, settings: &ModelSettings, key: SecretInput) -> Result<Usage> {
        settings.validate()?;
        let key = self.key_for(settings, key)?.value().await?;
        tablekeep_model::try_model(&*tablekeep_model::connect(settings, key)?).await
    }

    pub async fn clear_model(&self) -> Result<()> {
        let old_key = self.model_settings()?.map(|old| old.key).unwrap_or_default();
        secrets::replace(&[], &[&old_key], || self.personal.write(|db| db.remove_setting(SETTING))).await
    }

    pub(crate) async fn model(&self) -> Result<Option<ConfiguredModel>> {
        let Some(settings) = self.model_settings()? else { return Ok(None) };
        let client = tablekeep_model::connect(&settings, secrets::read(&settings.key).await?)?;
        Ok(Some(ConfiguredModel { settings, client }))
    }

    pub(crate) async fn required_model(&self) -> Result<ConfiguredModel> {
        self.model().await?.ok_or_else(no_model)
    }

    /// The stored key is kept only for the server that it was entered for.
    fn key_for(&self, settings: &ModelSettings, key: SecretInput) -> Result<PendingSecret> {
        let same_server =
            |old: &ModelSettings| old.provider == settings.provider && old.base_url == settings.base_url;
        PendingSecret::new(
            key,
            &self.model_settings()?.filter(same_server).map_or(SecretPlace::None, |old| old.key),
        )
    }
}

fn no_model() -> Error {
    Error::new(ErrorCode::NoModel, "No model is configured.")
        .remedy("Choose one in Settings, or with `tablekeep model set`.")
}
