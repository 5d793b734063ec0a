//! Rows of named values, as CSV.

use serde_json::Value;

/// A row for each record, under a row of `columns`.
pub(crate) fn to_csv<'a>(
    columns: impl Iterator<Item = &'a str>,
    rows: impl Iterator<Item: Iterator<Item = Value>>,
) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    let header = writer.write_record(columns.map(as_text));
    header
        .and_then(|()| { rows }.try_for_each(|row| writer.write_record(row.map(cell))))
        .expect("rows are as long as the header");
    String::from_utf8_lossy(&writer.into_inner().expect("a vector takes any bytes")).into_owned()
}

/// A value without JSON's quotes and brackets.
pub(crate) fn spell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(words) => words.iter().map(spell).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

fn cell(value: Value) -> String {
    if value.is_string() { as_text(&spell(&value)) } else { spell(&value) }
}

/// A spreadsheet would run text that starts like a formula.
fn as_text(text: &str) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text.to_owned() }
}
