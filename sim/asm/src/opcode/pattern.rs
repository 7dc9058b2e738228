//! Patterns of mnemonics: `*` stands for any text, `{a,b}` for either, and a space separates alternatives.

/// The values of the rows that match.
pub(super) fn all<T: Copy>(rows: &[(T, &str)], mnemonic: &str) -> impl Iterator<Item = T> {
    let is_match =
        |patterns: &str| patterns.split_ascii_whitespace().any(|it| matches(it.as_bytes(), mnemonic.as_bytes()));
    rows.iter().filter(move |(_, patterns)| is_match(patterns)).map(|&(value, _)| value)
}

pub(super) fn first<T: Copy>(rows: &[(T, &str)], mnemonic: &str) -> Option<T> {
    all(rows, mnemonic).next()
}

pub(super) fn matches(pattern: &[u8], name: &[u8]) -> bool {
    match pattern {
        [] => name.is_empty(),
        [b'*', rest @ ..] => (0..=name.len()).rev().any(|skipped| matches(rest, &name[skipped..])),
        [b'{', rest @ ..] => {
            let end = rest.iter().position(|&byte| byte == b'}').expect("braces are closed");
            let mut endings = rest[..end].split(|&byte| byte == b',').filter_map(|choice| name.strip_prefix(choice));
            endings.any(|ending| matches(&rest[end + 1..], ending))
        }
        [byte, rest @ ..] => name.first() == Some(byte) && matches(rest, &name[1..]),
    }
}
