//! A role's file.

use serde::{Deserialize, Serialize};
use tablekeep_domain::{Allowance, Result, Role};

use super::OnLine;
use super::fields::{Text, checked, is_default, name, texts};
use crate::decisions::Decision;
use crate::files::yaml::{Mistake, line, placeless};

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct RoleFile {
    role: Text,
    allow: Vec<Text>,
    #[serde(default, skip_serializing_if = "is_default")]
    sample_rows: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    show_names: Option<bool>,
}

impl RoleFile {
    pub(super) fn of(Role { name, allow, sample_rows, show_names }: Role) -> Self {
        Self { role: placeless(name), allow: texts(&allow), sample_rows, show_names }
    }

    pub(super) fn decision(self) -> Result<OnLine, Mistake> {
        let Self { role, allow, sample_rows, show_names } = self;
        let allow = allow
            .iter()
            .map(|text| checked(text, |text| text.parse::<Allowance>()))
            .collect::<Result<_, _>>()?;
        Ok((line(&role), Decision::Role(Role { name: name("role", &role)?, allow, sample_rows, show_names })))
    }
}
