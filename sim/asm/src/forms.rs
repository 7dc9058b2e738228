//! Which target has which instruction form: `forms.txt`, indexed for each instruction set on first use.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::constant::Type;
use super::field::Field;
use super::modifier::ModifierSet;
use super::{Encoding, Modifier};
use crate::diagnostic::{Diagnostic, Span};
use crate::opcode::Opcode;
use crate::target::Target;

const TABLE: &str = include_str!("forms.txt");

/// One way to encode a mnemonic.
#[derive(Debug)]
pub(super) struct Form {
    pub encoding: Encoding,
    pub extension: Extension,
    /// In bytes, without any literal that is optional.
    pub size: u8,
    pub slots: Vec<Slot>,
    pub modifiers: ModifierSet,
    pub required: ModifierSet,
    /// DPP on 64 bits has only `row_newbcast`.
    pub is_dpp64: bool,
    /// Whether it may be the first half of a dual-issue pair.
    pub can_lead: bool,
}

/// In the order in which llvm-mc tries them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Extension {
    None,
    Sdwa,
    Dpp,
}

/// What may stand as one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Slot {
    Value(Takes, Type),
    Field(Field),
    /// A buffer instruction's `off` or VGPRs, as its modifiers decide.
    BufferAddress,
    /// A scalar memory instruction's SGPR or number.
    ScalarOffset,
    Verbatim,
}

/// Kinds of operand and source modifiers, as a set of the table's letters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Takes(u16);

impl Takes {
    const LETTERS: &[u8; 16] = b"vhaloswmxnzck-|^";
    pub const VGPR: Takes = Takes::of("v");
    pub const HALF: Takes = Takes::of("h");
    pub const AGPR: Takes = Takes::of("a");
    pub const LDS_DIRECT: Takes = Takes::of("l");
    pub const OFF: Takes = Takes::of("o");
    pub const SGPR: Takes = Takes::of("s");
    pub const VCC: Takes = Takes::of("w");
    pub const M0: Takes = Takes::of("m");
    pub const EXEC: Takes = Takes::of("x");
    pub const NULL: Takes = Takes::of("n");
    pub const NAMED_SOURCE: Takes = Takes::of("z");
    pub const INLINE: Takes = Takes::of("c");
    pub const LITERAL: Takes = Takes::of("k");
    pub const NEG: Takes = Takes::of("-");
    pub const ABS: Takes = Takes::of("|");
    pub const SEXT: Takes = Takes::of("^");

    pub const fn of(letters: &str) -> Takes {
        let (mut set, mut at) = (0, 0);
        while at < letters.len() {
            let mut bit = 0;
            while Takes::LETTERS[bit] != letters.as_bytes()[at] {
                bit += 1;
            }
            set |= 1 << bit;
            at += 1;
        }
        Takes(set)
    }

    pub fn has(self, kind: Takes) -> bool {
        self.0 & kind.0 != 0
    }
}

impl Slot {
    pub fn takes(self, kind: Takes) -> bool {
        matches!(self, Slot::Value(takes, _) if takes.has(kind))
    }

    /// Whether it takes this kind of operand and no other, as do the `vcc` of `_e32` and the constant of `v_madmk`.
    pub fn is_only(self, kind: Takes) -> bool {
        matches!(self, Slot::Value(takes, _) if takes == kind)
    }

    fn read(text: &str) -> Slot {
        match (text, text.split_once(':')) {
            (_, Some((letters, name))) => Slot::Value(Takes::of(letters), Type::named(name)),
            ("vaddr", _) => Slot::BufferAddress,
            ("soffset", _) => Slot::ScalarOffset,
            ("*", _) => Slot::Verbatim,
            _ => Slot::Field(Field::named(text)),
        }
    }
}

impl Form {
    /// Reads a heading such as `vop1.dpp 8 (v:b32 v-|:b32) dpp8`.
    fn read(heading: &str) -> Option<Form> {
        use Encoding::*;
        #[rustfmt::skip]
        const ENCODINGS: [(&str, Encoding); 23] = [
            ("sop1", Sop1), ("sop2", Sop2), ("sopc", Sopc), ("sopk", Sopk), ("sopp", Sopp), ("smem", Smem),
            ("vop1", Vop1), ("vop2", Vop2), ("vopc", Vopc), ("vop3", Vop3), ("vop3p", Vop3p), ("vopd", Vopd),
            ("vintrp", Vintrp), ("vinterp", Vinterp), ("ldsdirect", LdsDirect), ("ds", Ds), ("flat", Flat),
            ("global", Global), ("scratch", Scratch), ("mubuf", Mubuf), ("mtbuf", Mtbuf), ("image", Image),
            ("export", Export),
        ];
        let (name, rest) = heading.split_once(' ')?;
        let (size, rest) = rest.split_once('(')?;
        let (slots, words) = rest.split_once(')')?;
        let (name, extension) = match name.split_once('.') {
            Some((name, "sdwa")) => (name, Extension::Sdwa),
            Some((name, _)) => (name, Extension::Dpp),
            None => (name, Extension::None),
        };
        let encoding = ENCODINGS.iter().find(|(known, _)| *known == name)?.1;
        let implied: &[Modifier] = match (extension, encoding) {
            (Extension::Sdwa, _) => &[Modifier::Sdwa],
            (Extension::Dpp, _) => &[Modifier::DppCtrl, Modifier::RowMask, Modifier::BankMask, Modifier::BoundCtrl],
            (_, Mubuf) => &[Modifier::Offen, Modifier::Idxen, Modifier::Addr64],
            (_, Mtbuf) => &[Modifier::Offen, Modifier::Idxen, Modifier::Addr64, Modifier::Format],
            _ => &[],
        };
        let mut form = Form {
            encoding,
            extension,
            size: size.trim_end().parse().ok()?,
            slots: slots.split_ascii_whitespace().map(Slot::read).collect(),
            modifiers: implied.iter().copied().fold(ModifierSet::default(), ModifierSet::with),
            required: ModifierSet::default(),
            is_dpp64: false,
            can_lead: false,
        };
        for word in words.split_ascii_whitespace() {
            match word {
                "+dpp64" => form.is_dpp64 = true,
                "first" => form.can_lead = true,
                "dpp8" => form.modifiers = form.modifiers.with(Modifier::Dpp8).with(Modifier::FetchInactive),
                _ => {
                    let modifier = Modifier::named(word.trim_start_matches('+'))?;
                    form.modifiers = form.modifiers.with(modifier);
                    if word.starts_with('+') {
                        form.required = form.required.with(modifier);
                    }
                }
            }
        }
        Some(form)
    }

    /// Whether this is a vector instruction's short encoding, or extends that.
    pub fn is_e32(&self) -> bool {
        matches!(self.encoding, Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc | Encoding::Vintrp)
    }

    /// The suffix that selects this form.
    pub fn suffix(&self) -> &'static str {
        match (self.extension, self.encoding) {
            (Extension::Sdwa, _) => "_sdwa",
            (Extension::Dpp, _) if self.is_e32() => "_dpp",
            (Extension::Dpp, _) => "_e64_dpp",
            _ if self.is_e32() => "_e32",
            (_, Encoding::Vop3 | Encoding::Vop3p | Encoding::Vinterp) => "_e64",
            _ => "",
        }
    }
}

/// The forms of one mnemonic, in the order in which llvm-mc tries them.
#[derive(Clone, Copy)]
pub(super) struct Forms {
    pub mnemonic: &'static str,
    all: &'static [Form],
    entry: &'static Entry,
}

#[derive(Default)]
struct Entry {
    /// Indices into the instruction set's forms.
    forms: Vec<u16>,
    opcode: OnceLock<Box<Opcode>>,
}

impl Forms {
    pub fn iter(self) -> impl Iterator<Item = &'static Form> + Clone {
        self.entry.forms.iter().map(move |&index| &self.all[usize::from(index)])
    }

    pub fn opcode(self) -> &'static Opcode {
        let shortest = &self.all[usize::from(self.entry.forms[0])];
        self.entry.opcode.get_or_init(|| Box::new(Opcode::new(self.mnemonic, shortest.encoding)))
    }
}

/// The table's part for one instruction set.
#[derive(Default)]
pub struct InstructionSet {
    forms: Vec<Form>,
    mnemonics: FxHashMap<&'static str, Entry>,
    aliases: FxHashMap<&'static str, &'static str>,
    constants: Vec<(&'static str, i64)>,
}

impl InstructionSet {
    pub fn of(target: Target) -> &'static InstructionSet {
        static SETS: [OnceLock<InstructionSet>; Target::ISAS] = [const { OnceLock::new() }; Target::ISAS];
        SETS[target.isa()].get_or_init(|| InstructionSet::read(target.isa()).expect("forms.txt is well formed"))
    }

    fn read(isa: usize) -> Option<InstructionSet> {
        let names: Vec<_> = Target::representatives().map(Target::name).collect();
        let includes = |run: &str| match run.split_once('.') {
            Some((first, last)) => names[..=isa].contains(&first) && names[isa..].contains(&&last[1..]),
            None => run == names[isa],
        };
        let mut set = InstructionSet::default();
        set.mnemonics.reserve(1700);
        let (mut heading, mut is_read, mut applies) = ("", false, false);
        for line in TABLE.lines() {
            let entries = match line.as_bytes() {
                [b' ', b' ', b' ', ..] => line,
                [b' ', ..] => {
                    let (runs, entries) = line.trim_start().split_once(':')?;
                    applies = runs.split(',').any(includes);
                    entries
                }
                _ => {
                    (heading, is_read) = (line, false);
                    continue;
                }
            };
            for entry in if applies { entries } else { "" }.split_ascii_whitespace() {
                match heading {
                    "aliases" => set.aliases.extend(entry.split_once('=')),
                    "constants" => {
                        let (name, value) = entry.split_once('=')?;
                        set.constants.push((name, value.parse().ok()?));
                    }
                    _ => {
                        if !std::mem::replace(&mut is_read, true) {
                            set.forms.push(Form::read(heading)?);
                        }
                        set.mnemonics.entry(entry).or_default().forms.push(set.forms.len() as u16 - 1);
                    }
                }
            }
        }
        let order = |form: &Form| (form.extension, !form.is_e32());
        for entry in set.mnemonics.values_mut() {
            entry.forms.sort_by_key(|&index| order(&set.forms[usize::from(index)]));
        }
        Some(set)
    }

    /// Looks up a lower-case mnemonic or alias that has no suffix.
    pub(super) fn forms(&'static self, name: &str) -> Option<Forms> {
        let find = |name: &str| self.mnemonics.get_key_value(name);
        let (mnemonic, entry) = find(name).or_else(|| find(self.aliases.get(name)?))?;
        Some(Forms { mnemonic, all: &self.forms, entry })
    }

    /// The names of hardware registers, messages or buffer formats that start with `prefix`, and their numbers.
    pub fn constants(&self, prefix: &str) -> impl Iterator<Item = (&'static str, i64)> {
        self.constants.iter().copied().filter(move |(name, _)| name.starts_with(prefix))
    }
}

/// Every mnemonic that a target has, as `llvm-mc` prints it, in alphabetical order.
pub fn mnemonics(target: Target) -> Vec<&'static str> {
    let mut names: Vec<_> = InstructionSet::of(target).mnemonics.keys().copied().collect();
    names.sort_unstable();
    names
}

/// The error for a mnemonic that the target lacks, with the best hint that the table gives.
pub(super) fn unknown_mnemonic(name: &str, span: Span, target: Target) -> Diagnostic {
    let own = InstructionSet::of(target);
    let others = || Target::representatives().map(|other| (other, InstructionSet::of(other)));
    let holders: Vec<_> =
        others().filter(|(_, set)| set.mnemonics.contains_key(name)).map(|(it, _)| it.name()).collect();
    if holders.is_empty() {
        return Diagnostic::at(span, format!("unknown instruction `{name:.80}`")).suggest(name, mnemonics(target));
    }
    // An instruction that was renamed keeps its old name as an alias on some instruction set.
    let renamed = others()
        .flat_map(|(_, set)| &set.aliases)
        .filter_map(|(&old, &new)| if new == name { Some(old) } else { (old == name).then_some(new) })
        .filter_map(|other| Some(own.forms(other)?.mnemonic))
        .min();
    let lacking = Diagnostic::at(span, format!("{target} has no `{name}`"));
    match renamed {
        Some(new) => lacking.help(format!("on {target} it is called `{new}`")),
        None => lacking.help(format!("it exists on {}", holders.join(", "))),
    }
}
