//! Putting text from elsewhere into Markdown, so that none of it is markup, a link or a mention.

/// Text as a code span.
pub fn span(text: &str) -> String {
    let text = visible(text);
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, padding) = ("`".repeat(longest + 1), if longest > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// A bar would end a table's cell even within a span, and a backslash before it would undo its escape.
pub fn cell(text: &str) -> String {
    span(&visible(text).replace('\\', "\u{29f5}").replace('|', "\\|"))
}

/// Text as an indented block, which no fence can end. An empty line must come before it.
pub fn block(text: &str) -> String {
    text.lines().map(|line| format!("    {}", visible(line)).trim_end().to_owned() + "\n").collect()
}

/// A sentence of plain words and code spans as it is. Anything else becomes one span.
pub fn sentence(text: &str) -> String {
    let is_plain = |word: &str| {
        let word = word.trim_end_matches([',', '.']);
        word.chars().all(|c| c.is_ascii_alphanumeric() || c == '=')
            || word.chars().all(|c| c.is_ascii_digit() || c == '.')
    };
    let parts: Vec<&str> = text.split('`').collect();
    let is_safe = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && !text.contains(is_hidden)
        && !text.contains("``")
        && parts.len() % 2 == 1
        && parts.iter().step_by(2).flat_map(|prose| prose.split(' ')).all(is_plain);
    if is_safe { text.to_owned() } else { span(text) }
}

/// Whether a character ends a line, steers a terminal or reorders what is shown.
fn is_hidden(c: char) -> bool {
    c.is_control() && c != '\t'
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Writes the hidden characters as escapes, such as `\r`.
fn visible(text: &str) -> String {
    text.chars().map(|c| if is_hidden(c) { c.escape_default().collect() } else { c.to_string() }).collect()
}
