use serde_json::json;
use tablekeep_domain::{Card, CardColumn, Change, Edits, TableName};
use tablekeep_model::Description;

pub fn column(name: &str) -> CardColumn {
    let values = json!({ "range": ["1", "950"], "frequent": [], "samples": ["12", "407", "88"] });
    let column = json!({ "name": name, "data_type": "integer", "family": "integer", "not_null": true, "values": values });
    serde_json::from_value(column).unwrap()
}

pub fn card(columns: Vec<CardColumn>) -> Card {
    serde_json::from_value(json!({
        "kind": "table", "search_words": [], "sampled_rows": 3, "row_security": false,
        "primary_key": [], "unique_keys": [], "foreign_keys": [], "columns": columns,
    }))
    .unwrap()
}

pub fn wide_card(width: usize) -> Card {
    card((0..width).map(|number| column(&format!("COL_{number}"))).collect())
}

pub fn plan(card: &Card, earlier: Option<(&Card, &[Change])>) -> Description {
    Description::plan(&TableName::new(None, "ORDERS"), card, &Edits::default(), earlier, "English")
}
