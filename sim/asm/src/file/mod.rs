//! Walks a file's statements, and sorts them into functions, data and kernel descriptors.

mod directives;
mod labels;
mod sections;

use std::cell::LazyCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::labels::{Declared, branch_targets, declarations, is_local};
use self::sections::{Role, Sections};
use super::cursor::lower_case;
use super::data::{self, Object};
use super::descriptor::Launches;
use super::reader::Reader;
use super::statement::{Listed, Listing, Statement};
use super::symbols::{SymbolSite, Symbols};
use super::{Definition, Function, Instruction, Linkage, OperandKind, Pointer, Result, Section};
use crate::diagnostic::{Diagnostic, Span};
use crate::opcode::Trait;
use crate::target::Target;

const DESCRIPTOR_BYTES: u64 = 64;

/// Stands for the symbol of a relocation that a listing does not show.
pub(super) const RELOCATED: &str = "relocated.literal";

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
    /// Each `.set` symbol, with its expression.
    pub assignments: Vec<(&'a str, Span)>,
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
    sections: Sections,
    /// The last function's.
    function_section: Arc<Section>,
    /// What is known of the alignment of the next byte.
    alignment: u64,
    /// The symbols that `.local` has named.
    locals: FxHashSet<&'a str>,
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
    let sections = Sections::new();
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
            assignments: Vec::new(),
        },
        declared: declarations(listing),
        function_section: sections.current.clone(),
        sections,
        alignment: 1,
        locals: FxHashSet::default(),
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
            Statement::Assignment { name, value } => {
                walker.contents.symbols.assign(name, value)?;
                walker.contents.assignments.push((name, value.clone()));
            }
            Statement::Label { name, span } => {
                let is_last = statements.as_slice().is_empty();
                walker.label(name, span, || is_last || branch_targets.contains(name))?;
            }
            Statement::Directive { name, span, arguments } => match &*lower_case(name) {
                ".end" => break,
                ".amdhsa_kernel" => {
                    let name = listing.cursor(arguments).symbol()?;
                    walker.define(&format!("{name}.kd"), Definition::Descriptor);
                    walker.alignment = walker.alignment.min(DESCRIPTOR_BYTES);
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
    Ok(walker.contents)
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
    /// Records that a symbol stands here.
    fn define(&mut self, name: &str, definition: Definition) {
        let symbol = self.contents.linkage.symbol(name);
        (symbol.definition, symbol.alignment) = (Some(definition), self.alignment);
        symbol.section = Some(self.sections.current.clone());
    }

    /// The index of the open function. If there is none, one with this name starts.
    fn function(&mut self, name: Option<&str>) -> usize {
        if self.open_function.is_none() {
            name.into_iter().for_each(|name| self.define(name, Definition::Code));
            let Contents { functions, instructions, launches, .. } = &mut self.contents;
            let range = instructions.len()..instructions.len();
            launches.start_function(functions.len());
            self.function_section = self.sections.current.clone();
            functions.push(Function { name: name.map(str::to_owned), range, ..Function::default() });
            (self.open_function, self.listed_base, self.is_object_open) = (Some(0), None, false);
        }
        self.contents.functions.len() - 1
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
        if self.sections.role != Role::Code {
            return Err(
                Diagnostic::at(span.clone(), "this instruction is not in a code section").help("put `.text` before it")
            );
        }
        if self.open_function.is_some() && self.sections.current.name != self.function_section.name {
            let message = format!(
                "this instruction is in `{}`, and its function in `{}`",
                self.sections.current.name, self.function_section.name
            );
            return Err(Diagnostic::at(span.clone(), message).help("a function must stay in one section"));
        }
        if !(self.is_between_functions() && (instruction.is(Trait::CodeEnd) || instruction.is(Trait::ScalarNop))) {
            self.push(instruction, listed.map(|listed| listed.address));
        }
        Ok(())
    }

    fn label(&mut self, name: &'a str, span: &Span, cannot_start_function: impl Fn() -> bool) -> Result<()> {
        let declared = self.declared.get(name).copied();
        let place = match self.sections.role {
            Role::Skipped | Role::Config => return Ok(()),
            Role::Data { writable } => self.data_label(name, declared.is_some(), writable),
            Role::Code if declared == Some(Declared::Object) => {
                self.open_function = None;
                self.data_label(name, true, false)
            }
            Role::Code => {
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
                SymbolSite::Code { function, instruction, offset, is_entry: starts_function }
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

    fn data_label(&mut self, name: &'a str, is_declared: bool, writable: bool) -> SymbolSite {
        if is_declared || !self.is_object_open {
            self.define(name, Definition::Data);
            self.contents.objects.push(Object::new(name, writable, self.alignment));
            (self.is_object_open, self.data_alignment) = (true, 1);
        }
        let object = self.contents.objects.len() - 1;
        let offset = self.contents.objects[object].bytes.len().next_multiple_of(self.data_alignment);
        let host = self.contents.objects[object].name;
        if host != name {
            let alias = Definition::Alias(Pointer { symbol: host.to_owned(), offset: offset as i64 });
            self.contents.linkage.symbol(name).definition = Some(alias);
        }
        SymbolSite::Data { object, offset: offset as u64 }
    }
}
