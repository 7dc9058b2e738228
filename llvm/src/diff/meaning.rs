//! Telling whether a function's IR changed, which it also does with the tables, types, metadata and functions that it
//! names.

use rustc_hash::{FxHashMap, FxHashSet};
use waveproof_ir::{Function, Module};

/// The lines of each top-level item of a module, by its name with the sigil.
pub struct Items<'m>(FxHashMap<&'m str, Vec<&'m str>>);

impl<'m> Items<'m> {
    pub fn of(module: &'m Module) -> Items<'m> {
        let (text, mut items) = (module.source.text(), FxHashMap::<_, Vec<_>>::default());
        let mut start = 0;
        for function in module.functions.iter().map(Some).chain([None]) {
            let span = function.map_or(text.len()..text.len(), |it| it.span.clone());
            let mut name = "";
            for line in code_lines(&text[std::mem::replace(&mut start, span.end)..span.start]) {
                if line.starts_with("declare ") {
                    name = global_name(line);
                } else if let Some((head, _)) = line.split_once(" =").filter(|_| !line.starts_with('"')) {
                    name = names(head).next().unwrap_or("");
                }
                items.entry(name).or_default().push(line);
            }
            items.insert(global_name(&text[span.clone()]), code_lines(&text[span]).collect());
        }
        Items(items)
    }

    /// The words of a function and of all that it names, without comments.
    pub fn words(&self, module: &'m Module, function: &Function) -> Vec<&'m str> {
        let own = global_name(&module.source.text()[function.span.clone()]);
        // What has no name, such as the data layout, and the module's flags bear on every function.
        let roots = [own, "", "!llvm.module.flags"];
        let (mut words, mut seen, mut frontier) = (Vec::new(), FxHashSet::from_iter(roots), roots.to_vec());
        while let Some(name) = frontier.pop() {
            for line in self.0.get(name).into_iter().flatten() {
                words.extend(line.split_whitespace());
                frontier.extend(names(line).filter(|name| self.0.contains_key(name) && seen.insert(name)));
            }
        }
        words
    }
}

fn code_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(';'))
}

fn global_name(text: &str) -> &str {
    names(text).find(|name| name.starts_with('@')).unwrap_or("")
}

/// Each `@global`, `%type`, `#attributes` and `!metadata` in a text.
fn names(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices(['@', '%', '#', '!']).map(|(start, _)| {
        let rest = &text[start + 1..];
        let length = match rest.strip_prefix('"') {
            Some(quoted) => quoted.find('"').map(|end| end + 2),
            None => rest.find(|c: char| !c.is_ascii_alphanumeric() && !"$._-".contains(c)),
        };
        &text[start..=start + length.unwrap_or(rest.len())]
    })
}
