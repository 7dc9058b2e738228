//! Rebuilding assembly from the CHECK lines that `update_llc_test_checks.py` writes.

use rustc_hash::{FxHashMap, FxHashSet};
use waveproof_sim::diagnostic::Source;

const HAND_WRITTEN: &str = "its CHECK lines are patterns and not whole assembly; compile it with --llc";

/// One function under one prefix.
struct Block {
    first_line: usize,
    /// With blanks in place of the directives, so that lines and columns stay those of the test.
    text: String,
    lines: usize,
    checks: usize,
    is_whole: bool,
}

/// By prefix and function, the assembly or why there is none.
pub type Bodies<'t> = FxHashMap<(&'t str, &'t str), Result<Source, &'static str>>;

/// A line's prefix, its suffix and what follows the colon.
fn directive<'t>(line: &'t str, prefixes: &FxHashSet<&str>) -> Option<(&'t str, &'t str, &'t str)> {
    let (name, rest) = line.trim_start().strip_prefix(';')?.trim_start().split_once(':')?;
    let name = name.split_once("-COUNT-").map_or(name, |(prefix, _)| &name[..prefix.len() + "-COUNT".len()]);
    let (prefix, suffix) = if prefixes.contains(name) { (name, "") } else { name.rsplit_once('-')? };
    let is_known = ["", "LABEL", "NEXT", "EMPTY", "SAME", "DAG", "NOT", "COUNT"].contains(&suffix);
    (is_known && prefixes.contains(prefix)).then_some((prefix, suffix, rest))
}

pub fn bodies<'t>(source: &'t Source, prefixes: &FxHashSet<&str>) -> Bodies<'t> {
    let is_generated = source.text().lines().take(10).any(|line| line.contains("update_llc_test_checks.py"));
    let (mut blocks, mut open) = (Vec::new(), FxHashMap::default());
    for (number, line) in (1..).zip(source.text().lines()) {
        let Some((prefix, suffix, rest)) = directive(line, prefixes) else { continue };
        let rest = rest.trim_end().trim_end_matches("{{$}}");
        if suffix == "LABEL" {
            let name = rest.trim().trim_start_matches("{{^}}").trim_end_matches(':').trim_matches('"');
            open.insert(prefix, blocks.len());
            blocks.push((
                (prefix, name),
                Block { first_line: number, text: String::new(), lines: 0, checks: 0, is_whole: true },
            ));
        }
        let Some(block) = open.get(prefix).map(|&index| &mut blocks[index].1) else { continue };
        let code = rest.split(';').next().unwrap_or(rest);
        // Without the script's note, only its shape tells: the first block's comment, and then every line.
        block.is_whole &= match suffix {
            "" => is_generated || block.checks == 1 && rest.trim_start().starts_with("; %bb.0"),
            "NEXT" | "EMPTY" => is_generated || block.checks > 1,
            _ => suffix == "LABEL",
        } && !code.contains("{{")
            && !code.contains("[[");
        if block.is_whole {
            let (gap, indent) = (number - block.first_line - block.lines, line.find(':').map_or(0, |colon| colon + 1));
            block.text.extend(["\n".repeat(gap), " ".repeat(indent), format!("{rest}\n")]);
            block.lines += gap + 1;
        }
        block.checks += 1;
    }
    let finish = |block: Block| match block.is_whole && block.checks > 1 {
        true => Ok(source.with_text(&block.text).starting_at_line(block.first_line)),
        false => Err(HAND_WRITTEN),
    };
    blocks.into_iter().map(|(key, block)| (key, finish(block))).collect()
}
