use std::collections::HashMap;

use tablekeep_domain::{ListedColumn, TypeFamily};

use crate::check_list::declare;
use crate::result::CellKind;

/// The catalog's types by oid, without those of arrays and tables' rows.
#[derive(Default)]
pub(super) struct Types<'a> {
    pub families: HashMap<&'a str, TypeFamily>,
    pub domain_bases: HashMap<&'a str, &'a str>,
    /// An enum's labels, or each `CHECK` list of a domain.
    pub lists: HashMap<&'a str, Vec<Vec<String>>>,
}

impl Types<'_> {
    pub fn column(&self, name: &str, id: Option<i32>, data_type: &str, type_oid: &str) -> ListedColumn {
        let chain = || std::iter::successors(Some(type_oid), |oid| self.domain_bases.get(oid).copied());
        let unlisted = if data_type.ends_with("[]") { TypeFamily::Array } else { TypeFamily::Other };
        let family = chain().filter_map(|oid| self.families.get(oid).copied()).last().unwrap_or(unlisted);
        let mut column = ListedColumn {
            name: name.into(),
            data_type: data_type.into(),
            family,
            id,
            declared_values: None,
        };
        chain()
            .filter_map(|oid| self.lists.get(oid))
            .flatten()
            .for_each(|values| declare(&mut column, values));
        column
    }
}

pub(super) fn family(name: &str, category: &str) -> TypeFamily {
    match (name, category) {
        (_, "E") => TypeFamily::Enum,
        ("int2" | "int4" | "int8" | "oid", _) => TypeFamily::Integer,
        ("numeric" | "float4" | "float8", _) => TypeFamily::Number,
        ("date", _) => TypeFamily::Date,
        ("time" | "timetz", _) => TypeFamily::Time,
        ("uuid", _) => TypeFamily::Uuid,
        ("json" | "jsonb" | "hstore" | "xml", _) => TypeFamily::Json,
        (
            "bytea" | "tsvector" | "geometry" | "geography" | "raster" | "vector" | "halfvec" | "sparsevec",
            _,
        )
        | (_, "G") => TypeFamily::Binary,
        ("char", _) | (_, "S") => TypeFamily::Text,
        (_, "B") => TypeFamily::Boolean,
        (_, "D") => TypeFamily::Timestamp,
        (_, "A") => TypeFamily::Array,
        _ => TypeFamily::Other,
    }
}

/// Whether a value is sent as its cast to text would be, and never needs cutting.
pub(super) fn prints_short(column: &ListedColumn) -> bool {
    let size = |name| column.data_type.strip_prefix(name)?.strip_suffix(')');
    let at_most = |digits: &str, most| digits.parse().is_ok_and(|size: usize| size <= most);
    match column.family {
        TypeFamily::Integer
        | TypeFamily::Date
        | TypeFamily::Time
        | TypeFamily::Timestamp
        | TypeFamily::Uuid => true,
        TypeFamily::Text => {
            size("character varying(").is_some_and(|length| at_most(length, crate::CELL_CHARS))
        }
        TypeFamily::Number => {
            matches!(column.data_type.as_str(), "real" | "double precision")
                || size("numeric(").is_some_and(|sizes| sizes.split(',').all(|size| at_most(size, 100)))
        }
        _ => false,
    }
}

/// From the driver's name for a result column's type.
pub(crate) fn cell_kind(name: &str) -> CellKind {
    match name {
        "BOOL" => CellKind::Boolean,
        "INT2" | "INT4" | "INT8" | "OID" => CellKind::Integer,
        "FLOAT4" | "FLOAT8" => CellKind::Float,
        "NUMERIC" => CellKind::Decimal,
        _ => CellKind::Text,
    }
}
