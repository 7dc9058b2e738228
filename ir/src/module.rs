//! A parsed file of LLVM IR.

use std::collections::BTreeMap;
use std::ops::{BitOr, Range};

use waveproof_sim::diagnostic::{Source, Span};

use crate::{AliasTags, CallingConvention, Symbol, Type};

#[derive(Clone, Debug)]
pub struct Module {
    pub source: Source,
    pub triple: Option<String>,
    /// The module flag `amdhsa_code_object_version`, as in 500.
    pub code_object_version: Option<u32>,
    /// The module flags that the backend reads, each with the text of its value.
    pub target_flags: BTreeMap<String, String>,
    /// Those that have a body.
    pub functions: Vec<Function>,
    pub globals: BTreeMap<String, Global>,
    /// Every variable, constant and alias, even one that is beyond us.
    pub symbols: BTreeMap<String, Symbol>,
    pub data_layout: Option<String>,
    /// The lines of `module asm`.
    pub assembly: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub ty: Type,
    pub space: u32,
    /// Its contents, if it is a constant whose initializer is plain data.
    pub bytes: Option<Vec<u8>>,
    /// The same for a variable, as it is loaded.
    pub first_bytes: Option<Vec<u8>>,
    /// One that is not plain data.
    pub initializer: Option<Operand>,
    pub align: u64,
    /// The addresses that `!absolute_symbol` allows it, as a half-open range.
    pub addresses: Option<(u128, u128)>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// From `define` to the closing brace.
    pub span: Span,
    pub convention: CallingConvention,
    pub result: Parameter,
    pub parameters: Vec<Parameter>,
    pub attributes: Attributes,
    pub required_group_size: Option<[u32; 3]>,
    pub body: Result<Body, Unsupported>,
}

/// Valid IR that is beyond us.
#[derive(Clone, Debug)]
pub struct Unsupported {
    pub reason: String,
    /// Where in the source.
    pub offset: usize,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
    pub facts: Facts,
    pub attributes: Attributes,
}

/// Each attribute or metadata attachment by name, with what is in its brackets or its node, without blanks.
pub type Attributes = BTreeMap<String, String>;

/// What attributes and metadata say of a value.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub flags: Flags,
    pub align: Option<u64>,
    /// The type behind a `byval` or `byref` pointer.
    pub pointee: Option<Type>,
    /// It is in one of these half-open ranges, which may wrap.
    pub ranges: Vec<(u128, u128)>,
    /// The `nofpclass` mask.
    pub excluded_classes: u32,
    /// How many bytes from a pointer may be read whether or not the program does, and whether it may be null instead.
    pub dereferenceable: Option<(u64, bool)>,
    /// The address spaces that a flat access does not reach, as half-open ranges.
    pub excluded_spaces: Vec<(u128, u128)>,
    pub alias_tags: AliasTags,
}

#[derive(Clone, Debug, Default)]
pub struct Body {
    pub instructions: Vec<Instruction>,
    /// Indices into `instructions`, each ending in a terminator. The first is the entry.
    pub blocks: Vec<Range<usize>>,
    /// The instruction that defines each [`Value::Local`]. The parameters come first, and have none.
    pub definitions: Vec<Option<usize>>,
}

#[derive(Clone, Debug)]
pub struct Instruction {
    pub opcode: Opcode,
    /// The type of the result.
    pub ty: Type,
    /// The [`Value::Local`] that it defines.
    pub result: Option<usize>,
    pub operands: Vec<Operand>,
    /// Those of the result, except that `align` is that of the access.
    pub facts: Facts,
    /// Its metadata, orderings, scope and `inbounds`, and for a call its own attributes and its result's.
    pub attributes: Attributes,
    /// For a call: the attributes of each operand.
    pub arguments: Vec<Parameter>,
    /// Where it starts in the source.
    pub offset: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Opcode {
    /// `add`, `fmul`, `fneg` and so on, by name.
    Arithmetic(&'static str),
    /// By name.
    Cast(&'static str),
    /// With the predicate.
    IntCompare(&'static str),
    /// With a bit for each outcome that makes it true: equal, greater, less and unordered, from bit 0.
    FloatCompare(u8),
    Select,
    Freeze,
    /// With the block that each operand comes from.
    Phi(Vec<usize>),
    ExtractElement,
    InsertElement,
    Shuffle,
    /// With the range of the member's scalars.
    ExtractValue(Range<usize>),
    InsertValue(Range<usize>),
    Alloca(Type),
    Address(Type),
    Load,
    /// Its operands are the address and then the value, as for the atomics.
    Store,
    Atomic(String),
    CompareExchange,
    Fence,
    Call(String),
    Assembly {
        text: String,
        constraints: String,
    },
    /// `br` and `switch`: to the block at the place of the later operand that equals the first, or else to the first.
    Branch(Vec<usize>),
    Return,
    Unreachable,
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub ty: Type,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    Local(usize),
    Global(String),
    /// In every element.
    Bits(u128),
    Undef,
    Poison,
    Elements(Vec<Operand>),
    Expression(Box<Instruction>),
}

/// The keywords of an instruction or a parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Flags(u32);

macro_rules! flags {
    ($($name:ident $($keyword:literal)|+,)*) => {
        #[derive(Clone, Copy)]
        #[expect(clippy::upper_case_acronyms, reason = "only numbers the constants")]
        enum FlagNumber { $($name),* }

        impl Flags {
            $(pub const $name: Flags = Flags(1 << FlagNumber::$name as u32);)*

            pub(crate) fn from_keyword(word: &str) -> Option<Flags> {
                let flags = match word {
                    $($($keyword)|+ => Flags::$name,)*
                    "fast" => Flags::NNAN | Flags::NINF | Flags::UNSAFE_MATH,
                    _ => return None,
                };
                Some(if flags == Flags::INBOUNDS { flags | Flags::NSW } else { flags })
            }
        }
    };
}

flags! {
    NUW "nuw",
    NSW "nsw" | "nusw",
    EXACT "exact",
    DISJOINT "disjoint",
    NNEG "nneg",
    SAMESIGN "samesign",
    NNAN "nnan",
    NINF "ninf",
    NSZ "nsz",
    ARCP "arcp",
    CONTRACT "contract",
    AFN "afn",
    REASSOC "reassoc",
    FPMATH "!fpmath",
    VOLATILE "volatile" | "sideeffect",
    ATOMIC "atomic",
    INREG "inreg",
    ZEROEXT "zeroext",
    SIGNEXT "signext",
    NOUNDEF "noundef" | "!noundef",
    NONNULL "nonnull" | "!nonnull",
    NOALIAS "noalias",
    INVARIANT "!invariant.load",
    NOCLOBBER "!amdgpu.noclobber",
    ORDERED "acquire" | "release" | "acq_rel" | "seq_cst",
    INBOUNDS "inbounds",
}

impl Flags {
    pub const UNSAFE_MATH: Flags =
        Flags(Flags::NSZ.0 | Flags::ARCP.0 | Flags::CONTRACT.0 | Flags::AFN.0 | Flags::REASSOC.0);

    /// Whether it has any of these.
    pub fn has(self, flags: Flags) -> bool {
        self.0 & flags.0 != 0
    }
}

impl BitOr for Flags {
    type Output = Flags;

    fn bitor(self, other: Flags) -> Flags {
        Flags(self.0 | other.0)
    }
}

impl Module {
    pub fn function(&self, name: &str) -> Option<&Function> {
        self.functions.iter().find(|function| function.name == name)
    }

    /// Whether llc sees every call of a function, and so lets it save no registers: `isSafeForNoCSROpt`.
    pub fn has_all_callers_of(&self, function: &Function) -> bool {
        let is_local = ["internal", "private"].into_iter().any(|it| function.result.attributes.contains_key(it));
        if !is_local || function.attribute("norecurse").is_none() {
            return false;
        }
        let symbol = format!("@{}", function.name);
        let is_plain_use = |line: &str| {
            let code = line.split(';').next().unwrap_or(line);
            code.match_indices(&symbol).all(|(at, _)| match code[at + symbol.len()..].chars().next() {
                Some('(') => !code[..at].split_whitespace().any(|word| ["tail", "musttail"].contains(&word)),
                next => next.is_some_and(|c| c.is_ascii_alphanumeric() || "$._-".contains(c)),
            })
        };
        self.source.text().lines().all(is_plain_use)
    }
}

impl Global {
    pub(crate) fn contents(&self) -> Option<&[u8]> {
        self.bytes.as_deref().or(self.first_bytes.as_deref())
    }
}

impl Operand {
    pub fn constant(&self) -> Option<u128> {
        if let Value::Bits(bits) = self.value { Some(bits) } else { None }
    }

    pub fn local(&self) -> Option<usize> {
        if let Value::Local(local) = self.value { Some(local) } else { None }
    }
}

impl Instruction {
    pub fn has(&self, flags: Flags) -> bool {
        self.facts.flags.has(flags)
    }

    /// Whether it calls the intrinsic with this name after `llvm.`, in any overload.
    pub fn calls(&self, intrinsic: &str) -> bool {
        self.intrinsic() == Some(intrinsic)
    }

    /// The name of the intrinsic that it calls, without `llvm.` and without the types of the overload.
    pub fn intrinsic(&self) -> Option<&str> {
        let Opcode::Call(callee) = &self.opcode else { return None };
        let is_type = |part: &str| {
            let scalar = part.strip_prefix('v').map_or(part, |rest| rest.trim_start_matches(char::is_numeric));
            let digits = ["i", "f", "bf", "p"].iter().find_map(|prefix| scalar.strip_prefix(prefix));
            digits.is_some_and(|digits| digits.parse::<u32>().is_ok())
        };
        let mut name = callee.strip_prefix("llvm.")?;
        while let Some((stem, _)) = name.rsplit_once('.').filter(|(_, last)| is_type(last)) {
            name = stem;
        }
        Some(name)
    }

    /// The alignment that it promises of the pointer that it gives.
    pub fn result_align(&self) -> Option<u64> {
        let text = self.attributes.get("!align").or(self.attributes.get("align"))?;
        text.trim_start_matches("i64").parse().ok().filter(|align: &u64| align.is_power_of_two())
    }

    pub fn successors(&self) -> &[usize] {
        if let Opcode::Branch(blocks) = &self.opcode { blocks } else { &[] }
    }
}
