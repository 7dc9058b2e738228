//! Holding one of AFTER's symbols to its promise.

use rustc_hash::FxHashMap;
use waveproof_ir::Part;
use waveproof_sim::asm::{Binding, Definition, Module, Pointer, Section, Symbol, plain_name};

use super::{Before, Change, Promise, data_of, find};

/// What hardware needs of the first instruction of a kernel or a shader, and of a descriptor.
pub const ENTRY_ALIGN: u64 = 256;
pub const DESCRIPTOR_ALIGN: u64 = 64;
/// Instructions and their padding are whole words.
const CODE_ALIGN: u64 = 4;

pub struct Rewrite<'m> {
    module: &'m Module,
    data: FxHashMap<&'m str, &'m [u8]>,
    /// Whether it means what it leaves out.
    is_whole: bool,
}

impl<'m> Rewrite<'m> {
    pub fn new(module: &'m Module, is_whole: bool) -> Rewrite<'m> {
        Rewrite { module, data: data_of(module), is_whole }
    }

    /// A new export may clash with another file's, or take the place of a weak one.
    pub fn adds(&self, name: &str) -> Option<Change> {
        let symbol = find(self.module, name)?;
        let is_collected = symbol.section.as_ref().is_some_and(|it| !it.is_ordinary()) && self.data.contains_key(name);
        (symbol.is_exported() || is_collected).then(|| presence(name, ["absent", "defined"]))
    }

    /// The first thing that is not as promised. The surest come first.
    pub fn breaks(&self, name: &str, promise: &Promise, is_pointed_to: bool, before: &dyn Before) -> Option<Change> {
        let (old, blank) = (&*promise.symbol, Symbol::default());
        let new = find(self.module, name).unwrap_or(&blank);
        let is_used = self.module.externals.contains_key(name);
        let has_section = |is_so: fn(&Section) -> bool| old.section.as_deref().is_some_and(is_so);
        // Runs show all that the file's own code sees of any other symbol.
        let is_shared = old.is_exported() || is_pointed_to || has_section(|it| !it.is_ordinary());
        let is_variable = old.definition == Some(Definition::Data) && has_section(Section::is_writable);
        let has_attributes = self.is_whole && before.is_whole();
        match (&old.definition, &new.definition) {
            (None, None) => return (has_attributes && is_used).then(|| access(name, old, new))?,
            (None, Some(_)) => return has_attributes.then(|| presence(name, ["undefined", "defined"])),
            (Some(_), None) => {
                let is_missed = is_used || is_shared && !promise.is_discardable;
                return (self.is_whole && is_missed).then(|| presence(name, ["defined", "undefined"]));
            }
            (Some(_), Some(_)) => {}
        }
        let contents = (is_shared || is_variable).then(|| self.contents(name, promise, new)).flatten();
        if contents.is_some() || !self.is_whole {
            return contents;
        }
        let is_outside = is_shared || is_variable || matches!(old.definition, Some(Definition::Lds { .. }));
        let is_entry = old.definition == Some(Definition::Code) && old.alignment >= ENTRY_ALIGN
            || old.definition == Some(Definition::Descriptor);
        let attributes = [
            (is_outside, meaning(name, old, new)),
            (
                old.is_exported() || before.is_whole() && new.is_exported() && !before.implies(name),
                access(name, old, new),
            ),
            (is_shared, kind_and_size(name, old, new)),
            (is_outside || is_entry, alignment(name, old, new)),
            (true, self.section(name, old, new, before.has_sections())),
        ];
        attributes.into_iter().find_map(|(matters, change)| change.filter(|_| matters))
    }

    /// A run takes a variable's contents as an input, but the first launch finds the file's.
    fn contents(&self, name: &str, promise: &Promise, new: &Symbol) -> Option<Change> {
        let is_data = |it: &Symbol| it.definition == Some(Definition::Data);
        (is_data(&promise.symbol) && is_data(new)).then_some(())?;
        let bytes = self.data.get(name).copied().unwrap_or_default();
        if (bytes.len() as u64) < promise.size {
            let sizes = [promise.size, bytes.len() as u64].map(|size| format!("{size} bytes"));
            return Change::of(name, "the size", sizes).map(Change::sure);
        }
        promise.contents.iter().find_map(|(start, part)| {
            let own = bytes.get(*start as usize..).unwrap_or_default();
            let byte = |at: usize, old: u8| {
                let values = [old, own[at]].map(|byte| format!("{byte:#04x}"));
                Change::of(name, &format!("the first value of byte {}", *start as usize + at), values).map(Change::sure)
            };
            let aspect = format!("the first value of byte {start}");
            match part {
                Part::Bytes(old) => old.iter().zip(own).position(|(a, b)| a != b).and_then(|at| byte(at, old[at])),
                &Part::Zeros(count) => {
                    own.iter().take(count as usize).position(|&it| it != 0).and_then(|at| byte(at, 0))
                }
                &Part::Address(symbol, offset) => {
                    let pointer = new.pointers.get(&(*start as usize));
                    let values = [address(symbol, offset), pointer.map_or("no address".into(), describe)];
                    // Another local symbol may be the same one under a new name.
                    let target = pointer.and_then(|it| self.module.linkage.symbols.get(&it.symbol));
                    let may_be_same = target.is_some_and(|it| it.definition.is_some() && !it.is_exported());
                    Change::of(name, &aspect, values).map(|it| if may_be_same { it } else { it.sure() })
                }
                Part::Unmodelled => Change::of(name, &aspect, ["an expression", "its result"].map(String::from)),
            }
        })
    }

    fn section(&self, name: &str, old: &Symbol, new: &Symbol, has_sections: bool) -> Option<Change> {
        let (was, is) = (old.section.as_ref()?, new.section.as_ref()?);
        let is_same_kind = was.name == is.name || was.is_ordinary() && is.is_ordinary();
        let keeps_flags = ['a', 'x'].into_iter().all(|flag| is.has(flag) || !was.has(flag))
            && (is.has('w') || !was.is_writable() || !was.has('w'))
            && (is.is_writable() || !was.is_writable())
            && is
                .flags
                .chars()
                .all(|flag| was.has(flag) || "awxG".contains(flag) || "MS".contains(flag) && !was.is_writable());
        let is_blank = || {
            new.definition == Some(Definition::Data)
                && self.data.get(name).is_none_or(|it| it.iter().all(|&byte| byte == 0))
        };
        let is_named = has_sections || old.definition == Some(Definition::Data);
        let is_fine = (is_same_kind || !is_named)
            && keeps_flags
            && (!is.is_blank || is_blank())
            && (was.group == is.group || !has_sections);
        let describe = |it: &Section| {
            let group = it.group.as_ref().map_or(String::new(), |group| format!(" in group `{group}`"));
            format!("`{}` with \"{}\"{}{group}", it.name, it.flags, if it.is_blank { " and no bits" } else { "" })
        };
        (!is_fine).then(|| Change::new(name, format!("the section of `{name:.80}`"), [describe(was), describe(is)]))
    }
}

fn presence(name: &str, values: [&str; 2]) -> Change {
    Change::new(name, format!("`{name:.80}`"), values)
}

fn address(symbol: &str, offset: i64) -> String {
    // `f$local` is a second name for `f`.
    let symbol = plain_name(symbol).trim_end_matches("$local");
    if offset == 0 { format!("`{symbol}`") } else { format!("`{symbol}{offset:+}`") }
}

fn describe(pointer: &Pointer) -> String {
    address(&pointer.symbol, pointer.offset)
}

fn meaning(name: &str, old: &Symbol, new: &Symbol) -> Option<Change> {
    let values = [old, new].map(|it| match &it.definition {
        Some(Definition::Code) => "a function".to_owned(),
        Some(Definition::Data) => "an object".to_owned(),
        Some(Definition::Descriptor) => "a descriptor".to_owned(),
        Some(Definition::Lds { bytes }) => format!("{bytes} bytes of LDS"),
        Some(Definition::Number(number)) => number.to_string(),
        Some(Definition::Alias(target)) => describe(target),
        Some(Definition::Expression(text)) => format!("`{text}`"),
        None => "undefined".to_owned(),
    });
    Change::of(name, "the definition", values)
}

/// Who may name it, and who may replace it.
fn access(name: &str, old: &Symbol, new: &Symbol) -> Option<Change> {
    // The assembler makes an undefined symbol global.
    let binding = |it: &Symbol| {
        if it.definition.is_none() && it.binding == Binding::Local { Binding::Global } else { it.binding }
    };
    Change::of(name, "the binding", [old, new].map(|it| format!("{:?}", binding(it)).to_lowercase())).or_else(|| {
        Change::of(name, "the visibility", [old, new].map(|it| format!("{:?}", it.visibility).to_lowercase()))
    })
}

/// The runtime finds a variable by its type, and copies as many bytes as its size says.
fn kind_and_size(name: &str, old: &Symbol, new: &Symbol) -> Option<Change> {
    let stated =
        |values: [Option<String>; 2]| values[0].is_some().then(|| values.map(|it| it.unwrap_or("left out".into())));
    let sizes =
        stated([old, new].map(|it| it.size.map(|size| size.to_string()))).filter(|_| new.binding != Binding::Common);
    (stated([old, new].map(|it| it.kind.clone())).and_then(|kinds| Change::of(name, "the `.type`", kinds)))
        .or_else(|| Change::of(name, "the `.size`", sizes?))
}

fn alignment(name: &str, old: &Symbol, new: &Symbol) -> Option<Change> {
    let (least, most) = match old.definition {
        Some(Definition::Code) => (CODE_ALIGN, u64::MAX),
        Some(Definition::Descriptor) => (1, DESCRIPTOR_ALIGN),
        _ => (1, u64::MAX),
    };
    let [was, is] = [old, new].map(|it| it.alignment.clamp(least, most));
    Change::of(name, "the alignment", [was, is].map(|it| it.to_string())).filter(|_| is < was)
}
