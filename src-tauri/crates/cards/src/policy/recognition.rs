//! Columns that are known to be personal or secret, or that hold documents. No reason outweighs this.

use tablekeep_domain::{ColumnDetails, ListedColumn, TableName, TypeFamily, Withheld};

use super::fields::{elements, is_document};
use super::names::{
    BELIEF, HEALTH, IP_ADDRESS, PERSON_NAME, SECRET, is_payroll, may_name_a_person, personal_shape,
};
use super::numbers::bare_number;
use super::people::{holds_names, is_written_as_name};
use super::results::has_personal_key;
use super::things::{is_inventory, is_organization, is_thing, named_by};
use super::values::{Sensitive, habit};
use crate::names::{NameHint, Words, among, is_entity, is_kind, is_person};
use crate::values::Profile;

const LONGEST_NAMING_COMMENT: usize = 3;

/// What is known of a column before its values are judged one by one.
pub struct Clues<'a> {
    /// What one row of the table is.
    pub subject: &'a Words,
    pub among_people: bool,
    pub column: &'a ListedColumn,
    pub words: &'a Words,
    pub details: &'a ColumnDetails,
    pub profile: &'a Profile<'a>,
    /// An integer with a foreign key.
    pub is_reference: bool,
    /// The column that its foreign key refers to.
    pub refers_to: Option<(&'a TableName, &'a String)>,
    /// The group, code or label of a code table.
    pub lists_codes: bool,
}

/// Whether a column called just `name` is a person's: other columns are personal, and the table's name does not say
/// that its rows are things.
pub fn names_are_peoples(subject: &Words, columns: &[Words]) -> bool {
    // A machine has a password and an IP address too.
    let is_persons = |shape| {
        shape != SECRET && shape != IP_ADDRESS
            || subject.any(|word| among!(word, "login credential auth admin operator"))
    };
    columns.iter().any(|column| column.is("name"))
        && !subject.any(|word| is_entity(word) || is_kind(word) || is_thing(word) || is_inventory(word))
        && columns.iter().any(|column| personal_shape(subject, column).is_some_and(is_persons))
}

impl Clues<'_> {
    /// Why the column is withheld, and its shape. `personal` and `code` are an administrator's flags.
    pub fn withheld(&self, personal: Option<bool>, code: Option<bool>) -> Option<(Withheld, &'static str)> {
        let is_cleared = personal == Some(false);
        let personal = match personal {
            Some(false) => None,
            Some(true) => self.personal().or(Some("personal")),
            None => self.personal(),
        };
        if let Some(shape) = personal {
            return Some((Withheld::Personal, shape));
        }
        let is_json = |value: &str| {
            ["{\"", "[{", "[\"", "{}", "{\n", "{ \""].iter().any(|start| value.starts_with(start))
        };
        let is_long = |value: &str| value.len() > 80 && value.chars().count() > 80;
        let is_listed = self.lists_codes || code == Some(true) || self.column.declared_values.is_some();
        match self.column.family {
            TypeFamily::Binary => Some((Withheld::Binary, "not plain text")),
            TypeFamily::Json if self.column.data_type == "xml" => Some((Withheld::Json, "XML")),
            TypeFamily::Json => Some((Withheld::Json, "JSON")),
            _ if is_listed => None,
            TypeFamily::Text if self.profile.share(is_json) >= 0.3 => Some((Withheld::Json, "JSON as text")),
            _ if is_cleared => None,
            TypeFamily::Text if NameHint::of(self.words) == NameHint::Prose => {
                Some((Withheld::FreeText, "free text"))
            }
            TypeFamily::Text | TypeFamily::Array | TypeFamily::Other
                if self.profile.share(is_long) >= 0.2 =>
            {
                Some((Withheld::FreeText, "long text"))
            }
            _ => None,
        }
    }

    fn personal(&self) -> Option<&'static str> {
        // A Y or N under `email` is consent, not an address.
        let is_flag = self.column.family == TypeFamily::Boolean
            || self.profile.share(|value| value == "Y" || value == "N") == 1.0;
        if is_flag {
            return None;
        }
        if self.column.declared_values.is_some() {
            return self.by_name().filter(|shape| [HEALTH, BELIEF].contains(shape));
        }
        self.by_name().or_else(|| self.by_type()).or_else(|| self.by_value())
    }

    fn by_name(&self) -> Option<&'static str> {
        let (family, hint) = (self.column.family, NameHint::of(self.words));
        let is_time = matches!(family, TypeFamily::Date | TypeFamily::Timestamp | TypeFamily::Time);
        let is_numeric = matches!(family, TypeFamily::Integer | TypeFamily::Number);
        let named = |table: &Words, words: &Words| {
            let fits = |shape: &&str| {
                // The French for a number is the Spanish for a name.
                !self.is_reference
                    && (!is_time || words.has("birth"))
                    && !(is_numeric && (*shape == PERSON_NAME || *shape == SECRET && self.counts()))
            };
            personal_shape(table, words).filter(fits)
        };
        // A short comment is the name that a terse one stands for.
        let comment = self.details.comment.as_deref().map(Words::of);
        let comment = comment.filter(|comment| comment.len() <= LONGEST_NAMING_COMMENT);
        let commented = || {
            let says_more =
                matches!(hint, NameHint::Unknown | NameHint::Label | NameHint::Measure | NameHint::Time)
                    || self.words.head() == "number";
            named(self.subject, comment.as_ref()?).filter(|_| says_more)
        };
        let referred = || {
            let (table, column) = self.refers_to.filter(|_| family == TypeFamily::Text)?;
            named(&Words::subject(table), &Words::of(column))
        };
        let is_said_to_be_thing =
            |comment: &Words| matches!(&comment[..], [thing, name] if is_thing(thing) && name == "name");
        let own = named(self.subject, self.words)
            .filter(|shape| *shape != PERSON_NAME || !comment.as_ref().is_some_and(is_said_to_be_thing));
        // In a payroll table, any sum with decimals is somebody's pay, whatever it is called.
        let is_pay = || {
            family == TypeFamily::Number
                && matches!(hint, NameHint::Measure | NameHint::Unknown)
                && is_payroll(self.subject)
        };
        own.or_else(commented).or_else(referred).or_else(|| is_pay().then_some("pay"))
    }

    /// A number under `tokens` or `token_budget` is how many there are.
    fn counts(&self) -> bool {
        let name = self.column.name.to_lowercase();
        ["tokens", "secrets", "passwords", "credentials", "pins"].iter().any(|plural| name.contains(plural))
            || self.words.has("token") && !among!(self.words.head(), "token value code number")
    }

    fn by_type(&self) -> Option<&'static str> {
        // Many functions give a map's values without their keys.
        if self.column.data_type.to_lowercase().contains("map(") && self.profile.share(has_personal_key) > 0.0
        {
            return Some("map with personal keys");
        }
        if !matches!(self.column.family, TypeFamily::Array | TypeFamily::Other)
            && self.details.fields.is_empty()
        {
            return None;
        }
        let name = self.column.data_type.trim_end_matches("[]").rsplit('.').next().unwrap_or_default();
        if among!(name, "inet inet4 inet6 macaddr macaddr8") {
            return Some(IP_ADDRESS);
        }
        let (row, fields) = (Words::of(name), &self.details.fields);
        // A field called `name` is whose its column or the field around it says.
        let holds_personal = fields.iter().any(|field| {
            let (outer, own) = field.rsplit_once('.').unwrap_or((&self.column.name, field));
            [&row, &Words::of(outer)].iter().any(|of| personal_shape(of, &Words::of(own)).is_some())
                || own == "name" && is_person(Words::of(outer).head())
        });
        (holds_personal || is_person(row.head())).then_some("row with personal fields")
    }

    fn by_value(&self) -> Option<&'static str> {
        let (family, hint, words) = (self.column.family, NameHint::of(self.words), self.words);
        let has_parts = matches!(family, TypeFamily::Array | TypeFamily::Other);
        let is_text = has_parts || family == TypeFamily::Text;
        if !is_text && !matches!(family, TypeFamily::Integer | TypeFamily::Number) {
            return None;
        }
        let parts = if has_parts { elements(self.profile) } else { Default::default() };
        let parts = Profile::of(&parts);
        let profile = if has_parts { &parts } else { self.profile };
        let is_telling = |found: &Sensitive| match found {
            Sensitive::LongText => false,
            Sensitive::Hash => hint != NameHint::Id || words.head() == "hash",
            // In a document, results mask the one field.
            Sensitive::Token => has_parts || profile.share(is_document) < 0.3,
            Sensitive::IpAddress => !words.has("version"),
            _ => true,
        };
        let habitual = |profile| (family != TypeFamily::Number).then(|| habit(profile))?.filter(is_telling);
        let can_hide_digits = matches!(hint, NameHint::Id | NameHint::Unknown) && !self.is_reference;
        // Many a company is named after its founder.
        let names_people = || {
            is_text
                && !is_organization(named_by(self.subject, words))
                && (self.among_people && words.is("name")
                    || !self.lists_codes && holds_names(profile)
                    || may_name_a_person(words) && profile.share(is_written_as_name) >= 0.5
                    || has_parts
                        && words.head() == "name"
                        && profile.share(is_written_as_name) >= 0.5
                        && !is_thing(named_by(self.subject, words)))
        };
        habitual(self.profile)
            .or_else(|| habitual(&parts))
            .or_else(|| can_hide_digits.then(|| bare_number(profile, hint != NameHint::Id)).flatten())
            .map(Sensitive::shape)
            .or_else(|| names_people().then_some(PERSON_NAME))
    }
}
