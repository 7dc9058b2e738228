//! Walks a file's statements, and sorts them into functions, data and kernel descriptors.

use std::cell::LazyCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::{Cursor, lower_case};
use super::data::{self, Object};
use super::descriptor::Launches;
use super::expression;
use super::reader::Reader;
use super::statement::{Listed, Listing, Statement};
use super::symbols::{Place, Symbols};
use super::{Encoding, Function, Instruction, Linkage, Operand, OperandKind, Result};
use crate::diagnostic::{Diagnostic, Span};
use crate::target::Target;

/// Stands for the symbol of a relocation that a listing does not show.
pub(super) const RELOCATED: &str = "relocated.literal";

/// Directives that change nothing that runs. One that ends in `_` stands for all that start so.
#[rustfmt::skip]
const IGNORED: [&str; 28] = [
    ".addrsig", ".addrsig_sym", ".amd_amdgpu_hsa_metadata", ".amd_amdgpu_isa", ".amd_amdgpu_pal_metadata",
    ".amdgcn_target", ".amdgpu_hsa_kernel", ".cfi_", ".cg_profile", ".extern", ".file", ".hidden", ".hsa_code_object_",
    ".ident", ".internal", ".loc", ".loc_label", ".local", ".no_dead_strip", ".print", ".protected", ".pseudoprobe",
    ".symver", ".type", ".version", ".warning", ".weak_reference", ".weakref",
];
/// The encoding of `s_nop 0`.
const NOP: i64 = 0xbf80_0000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Code,
    Data {
        writable: bool,
    },
    /// Mesa's register settings for the next function.
    Config,
    /// Debug information and notes.
    Skipped,
}

/// What `.type` or `.globl` says of a symbol.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Declared {
    Global,
    Function,
    Object,
}

/// A file's contents, before its symbols have addresses.
pub(super) struct Contents<'a> {
    pub instructions: Vec<Instruction>,
    /// Each instruction's offset in its function.
    pub offsets: Vec<u64>,
    pub functions: Vec<Function>,
    pub objects: Vec<Object<'a>>,
    pub lds: Vec<LdsVariable<'a>>,
    pub symbols: Symbols<'a>,
    pub launches: Launches<'a>,
    pub linkage: Linkage,
}

pub(super) struct LdsVariable<'a> {
    pub name: &'a str,
    pub bytes: u64,
    pub alignment: u64,
}

struct Walker<'l, 'a> {
    listing: &'l Listing<'a>,
    target: Target,
    contents: Contents<'a>,
    declared: FxHashMap<&'a str, Declared>,
    section: Section,
    section_name: &'a str,
    previous_section: (Section, &'a str),
    section_stack: Vec<(Section, &'a str)>,
    /// The name of the last function's section.
    function_section: &'a str,
    /// What the directives since the last instruction, datum or section ask for.
    alignment: u64,
    /// The symbols of which the linker keeps one of several equivalent definitions.
    comdats: FxHashSet<&'a str>,
    /// Whether the last function takes more instructions, and the offset of the next.
    open_function: Option<u64>,
    /// The address of the open function in an objdump listing.
    listed_base: Option<u64>,
    is_object_open: bool,
    /// Waits for more data, since padding before the next object belongs to neither.
    data_alignment: usize,
    data_budget: usize,
}

pub(super) fn walk<'a>(listing: &Listing<'a>, target: Target) -> Result<Contents<'a>> {
    let mut walker = Walker {
        listing,
        target,
        contents: Contents {
            instructions: Vec::with_capacity(listing.statements.len()),
            offsets: Vec::with_capacity(listing.statements.len()),
            functions: Vec::new(),
            objects: Vec::new(),
            lds: Vec::new(),
            symbols: Symbols::new(listing.text),
            launches: Launches::default(),
            linkage: Linkage::default(),
        },
        declared: declarations(listing),
        section: Section::Code,
        section_name: ".text",
        previous_section: (Section::Code, ".text"),
        function_section: ".text",
        alignment: 1,
        comdats: FxHashSet::default(),
        section_stack: Vec::new(),
        open_function: None,
        listed_base: None,
        is_object_open: false,
        data_alignment: 1,
        data_budget: data::MAX_BYTES,
    };
    let branch_targets = LazyCell::new(|| branch_targets(listing));
    let mut statements = listing.statements.iter();
    while let Some(statement) = statements.next() {
        match statement {
            Statement::Instruction { span, listed } => walker.instruction(span, *listed)?,
            Statement::Assignment { name, value } => walker.contents.symbols.assign(name, value)?,
            Statement::Label { name, span } => {
                let is_last = statements.as_slice().is_empty();
                walker.label(name, span, || is_last || branch_targets.contains(name))?;
            }
            Statement::Directive { name, span, arguments } => match &*lower_case(name) {
                ".end" => break,
                ".amdhsa_kernel" => {
                    let name = listing.cursor(arguments).symbol()?;
                    walker.contents.linkage.alignments.insert(format!("{name}.kd"), walker.alignment);
                    walker.contents.launches.read_descriptor(listing.cursor(arguments), &mut statements)?
                }
                ".amd_kernel_code_t" => {
                    let function = walker.function(None);
                    walker.contents.launches.read_kernel_code(function, span, &mut statements)?;
                }
                name => walker.directive(name, span, arguments)?,
            },
        }
    }
    walker.contents.linkage.replaceable.retain(|symbol| !walker.comdats.contains(symbol.as_str()));
    Ok(walker.contents)
}

fn declarations<'a>(listing: &Listing<'a>) -> FxHashMap<&'a str, Declared> {
    let mut declared = FxHashMap::default();
    for statement in &listing.statements {
        let Statement::Directive { name, arguments, .. } = statement else { continue };
        let mut cursor = listing.cursor(arguments);
        let Ok(symbol) = cursor.symbol() else { continue };
        let kind = match *name {
            ".type" if cursor.rest().contains("object") => Declared::Object,
            ".type" | ".amdhsa_kernel" | ".amdgpu_hsa_kernel" => Declared::Function,
            ".globl" | ".global" | ".weak" => Declared::Global,
            _ => continue,
        };
        // `f$local` is a second name for `f`.
        if !symbol.ends_with("$local") {
            declared.entry(symbol).and_modify(|earlier| *earlier = kind.max(*earlier)).or_insert(kind);
        }
    }
    declared
}

fn branch_targets<'a>(listing: &Listing<'a>) -> FxHashSet<&'a str> {
    let target = |statement: &Statement| {
        let Statement::Instruction { span, .. } = statement else { return None };
        let mut cursor = listing.cursor(span);
        let mnemonic = cursor.keyword();
        (mnemonic.starts_with("s_branch") || mnemonic.starts_with("s_cbranch")).then(|| cursor.symbol().ok())?
    };
    listing.statements.iter().filter_map(target).collect()
}

/// Whether a label has one of the spellings that compilers give to basic blocks.
fn is_local(name: &str) -> bool {
    let is_block = name.strip_prefix("BB").is_some_and(|rest| rest.starts_with(|it: char| it.is_ascii_digit()));
    name.starts_with('.') || name.ends_with("$local") || is_block || expression::is_numeric(name)
}

/// No compiler spends a literal on a zero that could be inline. In a listing, such a one waits for the linker.
fn with_relocation(instruction: &Instruction, listed_size: u8, target: Target) -> Option<Instruction> {
    // Older disassemblers print it as if it were inline, and newer ones as `lit(0x0)`.
    let zero = if instruction.size < listed_size { OperandKind::InlineInt(0) } else { OperandKind::Literal(0) };
    let with_symbol_for = |position: usize| {
        let mut marked = Instruction { size: listed_size, ..instruction.clone() };
        let second = marked.dual.iter_mut().flat_map(|second| &mut second.operands);
        let operand = marked.operands.iter_mut().chain(second).filter(|operand| operand.kind == zero).nth(position)?;
        operand.kind = OperandKind::Symbolic { text: RELOCATED.into(), value: None };
        Some(marked)
    };
    let always_has_literal = ["ak_f", "mk_f", "_imm32_"].iter().any(|part| instruction.mnemonic.contains(part));
    (0..).map_while(with_symbol_for).find(|it| !always_has_literal && it.validate(target).ok() == Some(listed_size))
}

impl<'a> Walker<'_, 'a> {
    /// The index of the open function. If there is none, one with this name starts.
    fn function(&mut self, name: Option<&str>) -> usize {
        let Contents { functions, instructions, launches, linkage, .. } = &mut self.contents;
        if self.open_function.is_none() {
            let range = instructions.len()..instructions.len();
            launches.start_function(functions.len());
            linkage.alignments.extend(name.map(|name| (name.to_owned(), self.alignment)));
            self.function_section = self.section_name;
            functions.push(Function { name: name.map(str::to_owned), range, ..Function::default() });
            (self.open_function, self.listed_base, self.is_object_open) = (Some(0), None, false);
        }
        functions.len() - 1
    }

    /// Whether a function has ended and no other has begun. Only padding stands there.
    fn is_between_functions(&self) -> bool {
        self.open_function.is_none() && !self.contents.functions.is_empty()
    }

    fn push(&mut self, instruction: Instruction, listed_address: Option<u64>) {
        let function = self.function(None);
        let next = self.open_function.unwrap_or_default();
        // A listing's addresses are exact even where its text hides a literal.
        let listed = listed_address
            .map(|address| address.wrapping_sub(*self.listed_base.get_or_insert(address.wrapping_sub(next))));
        let offset = listed.filter(|listed| (next..next + 256).contains(listed)).unwrap_or(next);
        self.open_function = Some(offset + u64::from(instruction.size));
        self.alignment = 1;
        self.contents.offsets.push(offset);
        self.contents.instructions.push(instruction);
        self.contents.functions[function].range.end += 1;
    }

    fn instruction(&mut self, span: &Span, listed: Option<Listed>) -> Result<()> {
        let (cursor, target) = (self.listing.cursor(span), self.target);
        let mut instruction = Reader { cursor, scope: &mut self.contents.symbols.constants(), target }.instruction()?;
        if let Some(size) = listed.and_then(|listed| listed.size_with_final_zero) {
            instruction = with_relocation(&instruction, size, target).unwrap_or(instruction);
        }
        if self.section != Section::Code {
            return Err(
                Diagnostic::at(span.clone(), "this instruction is not in a code section").help("put `.text` before it")
            );
        }
        if self.open_function.is_some() && self.section_name != self.function_section {
            let message = format!(
                "this instruction is in `{}`, and its function in `{}`",
                self.section_name, self.function_section
            );
            return Err(Diagnostic::at(span.clone(), message).help("a function must stay in one section"));
        }
        if !(self.is_between_functions() && matches!(instruction.mnemonic, "s_code_end" | "s_nop")) {
            self.push(instruction, listed.map(|listed| listed.address));
        }
        Ok(())
    }

    fn label(&mut self, name: &'a str, span: &Span, cannot_start_function: impl Fn() -> bool) -> Result<()> {
        let declared = self.declared.get(name).copied();
        let place = match self.section {
            Section::Skipped | Section::Config => return Ok(()),
            Section::Data { writable } => self.data_label(name, declared.is_some(), writable),
            Section::Code if declared == Some(Declared::Object) => {
                self.open_function = None;
                self.data_label(name, true, false)
            }
            Section::Code => {
                let starts_function =
                    declared.is_some() || !is_local(name) && self.may_end_function() && !cannot_start_function();
                if starts_function {
                    self.open_function = None;
                } else if self.is_between_functions() {
                    let place = self.data_label(name, false, false);
                    return self.contents.symbols.define(name, span, place);
                }
                let function = self.function(starts_function.then_some(name));
                let (instruction, offset) = (self.contents.instructions.len(), self.open_function.unwrap_or_default());
                if name.starts_with(".Lfunc_end") {
                    self.open_function = None;
                }
                Place::Code { function, instruction, offset, is_entry: starts_function }
            }
        };
        self.contents.symbols.define(name, span, place)
    }

    /// Whether a plain label may end the open function. A declared one runs to its `.size`, and a snippet runs on.
    fn may_end_function(&self) -> bool {
        let Some(open) = self.contents.functions.last().filter(|_| self.open_function.is_some()) else { return true };
        let last = self.contents.instructions[open.range.clone()].last();
        match &open.name {
            Some(name) => last.is_some() && self.declared.get(name.as_str()) != Some(&Declared::Function),
            None => last.is_some_and(|last| matches!(last.mnemonic, "s_endpgm" | "s_setpc_b64")),
        }
    }

    fn data_label(&mut self, name: &'a str, is_declared: bool, writable: bool) -> Place {
        if is_declared || !self.is_object_open {
            self.contents.objects.push(Object::new(name, writable));
            (self.is_object_open, self.data_alignment) = (true, 1);
        }
        let object = self.contents.objects.len() - 1;
        let offset = self.contents.objects[object].bytes.len().next_multiple_of(self.data_alignment);
        Place::Data { object, offset: offset as u64 }
    }

    fn switch_to(&mut self, (section, name): (Section, &'a str)) {
        self.previous_section = (self.section, self.section_name);
        (self.section, self.section_name, self.is_object_open, self.alignment) = (section, name, false, 1);
    }

    fn directive(&mut self, name: &str, span: &Span, arguments: &Span) -> Result<()> {
        let mut cursor = self.listing.cursor(arguments);
        match name {
            _ if let Some(name) = [".text", ".data", ".bss", ".rodata"].into_iter().find(|&it| it == name) => {
                self.switch_to((section(name, ""), name))
            }
            ".section" | ".pushsection" => {
                self.section_stack.extend((name == ".pushsection").then_some((self.section, self.section_name)));
                let name = cursor.symbol()?;
                self.switch_to((section(name, cursor.rest().split('"').nth(1).unwrap_or_default()), name));
                let group = cursor.rest().split_once(",comdat").and_then(|(start, _)| start.rsplit(',').next());
                self.comdats.extend(group.map(|symbol| symbol.trim().trim_matches('"')));
            }
            ".popsection" | ".previous" => {
                let pushed = if name == ".popsection" { self.section_stack.pop() } else { None };
                self.switch_to(pushed.unwrap_or(self.previous_section));
            }
            ".globl" | ".global" | ".weak" => self.contents.linkage.export(cursor.symbol()?, name == ".weak"),
            ".amdhsa_code_object_version" => {
                let scope = &mut self.contents.symbols.constants();
                self.contents.linkage.code_object_version = Some(expression::integer(&mut cursor, scope, 0..=255)?);
            }
            ".size" => {
                let symbol = cursor.symbol()?;
                if self.contents.functions.last().is_some_and(|last| last.name.as_deref() == Some(symbol)) {
                    self.open_function = None;
                }
            }
            ".p2align" | ".p2alignl" | ".p2alignw" | ".align" | ".balign" | ".balignl" | ".balignw" => {
                self.align(name, span, cursor)?
            }
            ".comm" | ".lcomm" => {
                let symbol = cursor.symbol()?;
                cursor.expect(",")?;
                let place = self.data_label(symbol, true, true);
                self.data(".comm", span, cursor)?;
                self.is_object_open = false;
                self.contents.symbols.define(symbol, span, place)?;
            }
            ".amdgpu_lds" => {
                let name = cursor.symbol()?;
                let mut number = |default| match cursor.eat(",") {
                    true => expression::integer(&mut cursor, &mut self.contents.symbols.constants(), 0..=1 << 32),
                    false => Ok(default),
                };
                let variable = LdsVariable { name, bytes: number(0)? as u64, alignment: number(4)? as u64 };
                self.contents.symbols.define(name, span, Place::Lds(self.contents.lds.len()))?;
                self.contents.lds.push(variable);
            }
            ".amdgpu_metadata" => self.contents.launches.metadata.push(arguments.clone()),
            ".amdgpu_pal_metadata" => self.contents.launches.pal_metadata.push(arguments.clone()),
            _ if IGNORED.iter().any(|it| name == *it || it.ends_with('_') && name.starts_with(it)) => {}
            _ if self.section == Section::Skipped && (data::is_directive(name) || name.ends_with("leb128")) => {}
            ".long" if self.section == Section::Config => self.contents.launches.config.push(arguments.clone()),
            _ if data::is_directive(name) => self.data_directive(name, span, cursor)?,
            _ => return Err(unsupported(name, span)),
        }
        Ok(())
    }

    fn align(&mut self, name: &str, span: &Span, mut cursor: Cursor<'a>) -> Result<()> {
        let (alignment, fill) = {
            let scope = &mut self.contents.symbols.constants();
            let alignment = match name.starts_with(".p2") {
                true => 1 << expression::integer(&mut cursor, scope, 0..=32)?,
                false => expression::integer(&mut cursor, scope, 0..=1 << 32)?.max(1) as u64,
            };
            let has_fill = cursor.eat(",") && !cursor.is_done() && !cursor.rest().starts_with(',');
            (alignment, has_fill.then(|| expression::integer(&mut cursor, scope, i64::MIN..=i64::MAX)).transpose()?)
        };
        let is_in_function = self.section == Section::Code && self.open_function.is_some();
        // The assembler pads code with `s_nop` unless it is given a value.
        if is_in_function && fill.is_some_and(|fill| fill != NOP || !name.ends_with('l')) {
            let operands = vec![Operand::new(
                OperandKind::Verbatim(format!("{alignment}, {:#x}", fill.unwrap_or(0))),
                span.clone(),
            )];
            self.push(raw_data(".balignl", operands, 0, span.clone()), None);
        }
        match &mut self.open_function {
            Some(offset) if is_in_function => *offset = offset.next_multiple_of(alignment),
            _ => self.data_alignment = alignment as usize,
        }
        self.alignment = self.alignment.max(alignment);
        Ok(())
    }

    fn data_directive(&mut self, name: &str, span: &Span, mut cursor: Cursor<'a>) -> Result<()> {
        if self.is_object_open {
            return self.data(name, span, cursor);
        } else if self.section != Section::Code || self.is_between_functions() {
            // Nothing can refer to data that has no label.
            return Ok(());
        }
        let mut words = Object::new("", false);
        let mnemonic =
            words.append(name, span, cursor, &mut self.contents.symbols.constants(), &mut self.data_budget)?;
        let start = cursor.at();
        let text = OperandKind::Verbatim(cursor.take_rest().to_owned());
        let operands = vec![Operand::new(text, cursor.since(start))];
        let (size, span) = (words.bytes.len().min(u8::MAX.into()), cursor.since(span.start));
        let data = raw_data(mnemonic, operands, size as u8, span);
        // It is an instruction to code that runs into it, and a table to code that loads from it.
        let (function, offset) = (self.function(None), self.open_function.unwrap_or_default());
        self.push(data, None);
        self.open_function = Some(offset + words.bytes.len() as u64);
        self.contents.objects.push(Object { name: mnemonic, within: Some((function, offset)), ..words });
        Ok(())
    }

    /// Appends to the last object.
    fn data(&mut self, name: &str, span: &Span, cursor: Cursor<'a>) -> Result<()> {
        let Contents { objects, symbols, .. } = &mut self.contents;
        let Some(object) = objects.last_mut() else { return Ok(()) };
        self.alignment = 1;
        object.align(std::mem::replace(&mut self.data_alignment, 1), span, &mut self.data_budget)?;
        object.append(name, span, cursor, &mut symbols.constants(), &mut self.data_budget).map(drop)
    }
}

/// Bytes among instructions.
fn raw_data(mnemonic: &'static str, operands: Vec<Operand>, size: u8, span: Span) -> Instruction {
    Instruction { mnemonic, encoding: Encoding::Data, operands, modifiers: Vec::new(), dual: None, size, span }
}

fn section(name: &str, flags: &str) -> Section {
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    if name == ".AMDGPU.config" {
        Section::Config
    } else if starts(&[".text"]) || flags.contains('x') {
        Section::Code
    } else if starts(&[".debug", ".note", ".comment", ".AMDGPU.", ".llvm", ".eh_frame", ".stack_sizes"]) {
        Section::Skipped
    } else {
        let is_constant = starts(&[".rodata", ".data.rel.ro"]);
        Section::Data { writable: !is_constant && (flags.contains('w') || starts(&[".data", ".bss"])) }
    }
}

fn unsupported(name: &str, span: &Span) -> Diagnostic {
    if [".macro", ".rep", ".irp", ".if", ".else", ".endif", ".inc"].iter().any(|prefix| name.starts_with(prefix)) {
        return Diagnostic::at(
            span.clone(),
            format!("`{name}` is not supported: there are no macros, conditions or includes"),
        )
        .help("expand the file first, with `llvm-mc -triple=amdgcn-amd-amdhsa -mcpu=NAME FILE`");
    }
    Diagnostic::at(span.clone(), format!("unknown directive `{name:.80}`"))
        .suggest(name, IGNORED.into_iter().chain(data::directives()))
}
