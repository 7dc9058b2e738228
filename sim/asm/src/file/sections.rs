//! Which section a statement is in.

use std::sync::Arc;

use crate::cursor::Cursor;
use crate::{Result, Section};

/// What is made of a section's contents.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Code,
    Data {
        writable: bool,
    },
    /// Mesa's register settings for the next function.
    Config,
    /// Debug information and notes.
    Skipped,
}

pub(super) struct Sections {
    pub current: Arc<Section>,
    pub role: Role,
    previous: Arc<Section>,
    stack: Vec<Arc<Section>>,
}

impl Sections {
    pub fn new() -> Sections {
        let text = Arc::new(section(".text", ""));
        Sections { current: text.clone(), role: Role::Code, previous: text, stack: Vec::new() }
    }

    /// Carries out a directive if it is one that changes the section, and says whether it is.
    pub fn follow(&mut self, directive: &str, mut cursor: Cursor) -> Result<bool> {
        let next = match directive {
            ".text" | ".data" | ".bss" | ".rodata" => section(directive, "").into(),
            ".section" | ".pushsection" => {
                self.stack.extend((directive == ".pushsection").then(|| self.current.clone()));
                section(cursor.symbol()?, cursor.rest()).into()
            }
            ".popsection" => self.stack.pop().unwrap_or_else(|| self.previous.clone()),
            ".previous" => self.previous.clone(),
            _ => return Ok(false),
        };
        self.role = role(&next);
        self.previous = std::mem::replace(&mut self.current, next);
        Ok(true)
    }
}

/// A section that no directive names, such as that of a common symbol.
pub(super) fn section(name: &str, attributes: &str) -> Section {
    const USUAL_FLAGS: [(&str, &str); 6] = [
        (".text", "ax"),
        (".rodata", "a"),
        (".data", "aw"),
        (".bss", "aw"),
        (".init_array", "aw"),
        (".fini_array", "aw"),
    ];
    let usual = USUAL_FLAGS.iter().find(|(family, _)| name.starts_with(family)).map_or("", |(_, flags)| flags);
    // Older LLVMs write `#alloc,#write`.
    let spelled = [("#alloc", 'a'), ("#write", 'w'), ("#execinstr", 'x')];
    let spelled: String = spelled.iter().filter(|(word, _)| attributes.contains(word)).map(|(_, flag)| flag).collect();
    let flags = attributes.split('"').nth(1).unwrap_or(if spelled.is_empty() { usual } else { &spelled });
    let group = attributes.split_once(",comdat").and_then(|(start, _)| start.rsplit(',').next());
    Section {
        name: name.to_owned(),
        flags: flags.to_owned(),
        is_blank: attributes.contains("nobits") || name.starts_with(".bss") && !attributes.contains("progbits"),
        group: group.map(|symbol| symbol.trim().trim_matches('"').to_owned()),
    }
}

fn role(section: &Section) -> Role {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| section.name.starts_with(prefix));
    if section.name == ".AMDGPU.config" {
        Role::Config
    } else if starts(&[".text"]) || section.has('x') {
        Role::Code
    } else if starts(&[".debug", ".note", ".comment", ".AMDGPU.", ".llvm", ".eh_frame", ".stack_sizes"]) {
        Role::Skipped
    } else {
        Role::Data { writable: section.is_writable() }
    }
}
