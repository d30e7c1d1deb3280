//! Keeping text as text in HTML and SVG.

use minijinja::{AutoEscape, Environment, HtmlEscape, UndefinedBehavior, Value, value::Serde};
use serde::Serialize;

/// Fills an HTML template. Values are escaped unless marked `| safe`, and an unknown name is an error.
///
/// ```
/// let values = std::collections::HashMap::from([("name", "<b>\0")]);
/// let page = cluster_report::fill_template("<p>{{ name }}", values)?;
/// assert_eq!(page, "<p>&lt;b&gt;\u{fffd}");
/// # Ok::<(), minijinja::Error>(())
/// ```
pub fn fill_template(template: &str, values: impl Serialize) -> Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_auto_escape_callback(|_| AutoEscape::Html);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_formatter(|out, state, value| match value.as_str() {
        Some(text) if !value.is_safe() => {
            minijinja::escape_formatter(out, state, &Value::from(printable(text)))
        }
        _ => minijinja::escape_formatter(out, state, value),
    });
    environment.render_str(template, Serde(values))
}

/// `text`, fit for an element's content or a quoted attribute.
pub(crate) fn escape(text: &str) -> String {
    HtmlEscape(&printable(text)).to_string()
}

/// `text` on one line, without the characters that XML forbids or that reorder what follows them.
pub(crate) fn printable(text: &str) -> String {
    let visible = |character: char| match character {
        '\t' | '\n' | '\r' => ' ',
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => '\u{fffd}',
        _ if character.is_control() => '\u{fffd}',
        _ => character,
    };
    text.chars().map(visible).collect()
}
