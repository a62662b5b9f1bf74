//! Which model the workspace uses.

use std::sync::Arc;

use tablekeep_domain::{Error, ErrorCode, Result, SecretPlace};
use tablekeep_model::{Model, ModelSettings, ModelTrial, Preset, Provider};

use crate::secrets::{self, PendingSecret};
use crate::{Owner, SecretInput, Session};

const SETTING: &str = "model";

operations! { session;
    model_settings() -> Option<ModelSettings> = session.model_settings();
    set_model(settings: ModelSettings, key: SecretInput) -> ModelSettings = session.set_model(settings, key).await;
    test_model(settings: ModelSettings, key: SecretInput) -> ModelTrial =
        session.unless_stopped(session.test_model(&settings, key)).await;
    list_models(settings: ModelSettings, key: SecretInput) -> Vec<String> = session.list_models(&settings, key).await;
    model_presets() -> Vec<Preset> = Ok(session.model_presets());
    stored_model_key(settings: ModelSettings) -> SecretPlace = session.stored_model_key(&settings);
    clear_model() -> () = session.clear_model().await;
}

#[derive(Clone)]
pub(crate) struct ConfiguredModel {
    pub(crate) settings: ModelSettings,
    pub(crate) client: Arc<dyn Model>,
}

impl ConfiguredModel {
    pub(crate) async fn connect(settings: ModelSettings) -> Result<Self> {
        let client = tablekeep_model::connect(&settings, secrets::read(&settings.key).await?)?;
        Ok(Self { settings, client })
    }
}

impl Session {
    pub fn model_settings(&self) -> Result<Option<ModelSettings>> {
        self.personal.read(|db| db.setting(SETTING))
    }

    pub fn required_model_settings(&self) -> Result<ModelSettings> {
        self.model_settings()?.ok_or_else(no_model)
    }

    pub(crate) async fn model(&self) -> Result<Option<ConfiguredModel>> {
        if let Some(rehearsal) = &self.rehearsal {
            return Ok(Some(rehearsal.model.clone()));
        }
        let Some(settings) = self.model_settings()? else { return Ok(None) };
        ConfiguredModel::connect(settings).await.map(Some)
    }

    pub(crate) async fn required_model(&self) -> Result<ConfiguredModel> {
        self.model().await?.ok_or_else(no_model)
    }
}

impl Owner {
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

    /// Sends up to three small requests, and stores nothing.
    pub async fn test_model(&self, settings: &ModelSettings, key: SecretInput) -> Result<ModelTrial> {
        tablekeep_model::try_model(settings, self.key_for(settings, key)?.value().await?).await
    }

    pub async fn list_models(&self, settings: &ModelSettings, key: SecretInput) -> Result<Vec<String>> {
        tablekeep_model::list_models(settings, self.key_for(settings, key)?.value().await?).await
    }

    pub fn model_presets(&self) -> Vec<Preset> {
        Provider::ALL.map(Provider::preset).into()
    }

    pub async fn clear_model(&self) -> Result<()> {
        let old_key = self.model_settings()?.map(|old| old.key).unwrap_or_default();
        secrets::replace(&[], &[&old_key], || self.personal.write(|db| db.remove_setting(SETTING))).await
    }

    /// The stored key is kept only for the server that it was entered for.
    pub fn stored_model_key(&self, settings: &ModelSettings) -> Result<SecretPlace> {
        let stored = self.model_settings()?.filter(|stored| stored.same_server(settings));
        Ok(stored.map(|stored| stored.key).unwrap_or_default())
    }

    fn key_for(&self, settings: &ModelSettings, key: SecretInput) -> Result<PendingSecret> {
        PendingSecret::new(key, &self.stored_model_key(settings)?)
    }
}

fn no_model() -> Error {
    Error::new(ErrorCode::NoModel, "No model is configured.")
        .remedy("Choose one in Settings, or with `tablekeep model set`.")
}
