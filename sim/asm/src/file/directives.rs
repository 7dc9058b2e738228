//! The directives: those that emit or align data, and those that describe symbols.

use super::sections::{Role, section};
use super::{Contents, LdsVariable, Walker};
use crate::cursor::Cursor;
use crate::data::{self, Object};
use crate::diagnostic::{Diagnostic, Span};
use crate::expression::{self, ExprValue};
use crate::opcode::Opcode;
use crate::symbols::SymbolSite;
use crate::{Binding, Definition, Encoding, Instruction, Operand, OperandKind, Result, Visibility};

/// Directives that change nothing that is loaded. One that ends in `_` stands for all that start so.
#[rustfmt::skip]
const IGNORED: [&str; 16] = [
    ".addrsig", ".addrsig_sym", ".amd_amdgpu_hsa_metadata", ".amd_amdgpu_pal_metadata", ".cfi_", ".cg_profile",
    ".extern", ".file", ".ident", ".loc", ".loc_label", ".no_dead_strip", ".print", ".pseudoprobe", ".version",
    ".warning",
];
/// Those of which only the text is kept.
const FOR_THE_LINKER: [&str; 5] = [".amdgpu_hsa_kernel", ".hsa_code_object_", ".symver", ".weak_reference", ".weakref"];
/// The encoding of `s_nop 0`.
const NOP: i64 = 0xbf80_0000;

fn is_among(directives: &[&str], name: &str) -> bool {
    directives.iter().any(|it| name == *it || it.ends_with('_') && name.starts_with(it))
}

fn text_of(name: &str, arguments: Cursor) -> String {
    format!("{name} {}", arguments.rest().split_whitespace().collect::<String>())
}

impl<'a> Walker<'_, 'a> {
    pub(super) fn directive(&mut self, name: &str, span: &Span, arguments: &Span) -> Result<()> {
        let mut cursor = self.listing.cursor(arguments);
        if self.sections.follow(name, cursor)? {
            (self.is_object_open, self.alignment) = (false, 1);
            return Ok(());
        }
        let linkage = &mut self.contents.linkage;
        match name {
            ".globl" | ".global" | ".weak" | ".local" | ".protected" | ".hidden" | ".internal" => {
                self.describe_symbols(name, cursor)?
            }
            ".type" => {
                let symbol = linkage.symbol(cursor.symbol()?);
                symbol.kind = Some(cursor.rest().trim_matches([',', ' ', '\t', '@', '%', '"']).to_owned());
            }
            ".amdgcn_target" | ".amd_amdgpu_isa" => _ = linkage.target_id.get_or_insert(cursor.string()?.to_owned()),
            _ if is_among(&FOR_THE_LINKER, name) => _ = linkage.directives.insert(text_of(name, cursor)),
            ".amdhsa_code_object_version" => {
                let scope = &mut self.contents.symbols.constants();
                linkage.code_object_version = Some(expression::integer(&mut cursor, scope, 0..=255)?);
                linkage.is_whole = true;
            }
            ".size" => {
                let symbol = cursor.symbol()?;
                if self.contents.functions.last().is_some_and(|last| last.name.as_deref() == Some(symbol)) {
                    (self.open_function, linkage.is_whole) = (None, true);
                }
                cursor.eat(",");
                if let Ok(ExprValue::Number(size)) =
                    expression::evaluate(&mut cursor, &mut self.contents.symbols.constants())
                {
                    linkage.symbol(symbol).size = Some(size as u64);
                }
            }
            ".p2align" | ".p2alignl" | ".p2alignw" | ".align" | ".balign" | ".balignl" | ".balignw" => {
                self.align(name, span, cursor)?
            }
            ".comm" | ".lcomm" => self.common(name == ".lcomm", span, cursor)?,
            ".amdgpu_lds" => {
                let name = cursor.symbol()?;
                let mut number = |default| match cursor.eat(",") {
                    true => expression::integer(&mut cursor, &mut self.contents.symbols.constants(), 0..=1 << 32),
                    false => Ok(default),
                };
                let variable = LdsVariable { name, bytes: number(0)? as u64, alignment: number(4)? as u64 };
                self.contents.symbols.define(name, span, SymbolSite::Lds(self.contents.lds.len()))?;
                let symbol = self.contents.linkage.symbol(name);
                (symbol.definition, symbol.alignment) =
                    (Some(Definition::Lds { bytes: variable.bytes }), variable.alignment);
                self.contents.lds.push(variable);
            }
            ".amdgpu_metadata" => self.contents.launches.metadata.push(arguments.clone()),
            ".amdgpu_pal_metadata" => self.contents.launches.pal_metadata.push(arguments.clone()),
            _ if is_among(&IGNORED, name) => {}
            _ if self.sections.role == Role::Skipped && (data::is_directive(name) || name.ends_with("leb128")) => {}
            ".long" if self.sections.role == Role::Config => self.contents.launches.config.push(arguments.clone()),
            _ if data::is_directive(name) => self.data_directive(name, span, cursor)?,
            _ => return Err(unsupported(name, span)),
        }
        Ok(())
    }

    fn describe_symbols(&mut self, directive: &str, mut cursor: Cursor<'a>) -> Result<()> {
        loop {
            let name = cursor.symbol()?;
            let symbol = self.contents.linkage.symbol(name);
            match directive {
                ".globl" | ".global" => symbol.binding = Binding::Global,
                ".weak" => symbol.binding = Binding::Weak,
                ".local" => {
                    symbol.binding = Binding::Local;
                    self.locals.insert(name);
                }
                ".protected" => symbol.visibility = Visibility::Protected,
                ".hidden" => symbol.visibility = Visibility::Hidden,
                _ => symbol.visibility = Visibility::Internal,
            }
            if !cursor.eat(",") {
                return Ok(());
            }
        }
    }

    /// `.comm name, size, alignment`, where the alignment is a power of two's exponent.
    fn common(&mut self, is_local: bool, span: &Span, mut cursor: Cursor<'a>) -> Result<()> {
        let name = cursor.symbol()?;
        cursor.expect(",")?;
        let (mut ahead, outer) = (cursor, self.alignment);
        let exponent = {
            let scope = &mut self.contents.symbols.constants();
            expression::integer(&mut ahead, scope, 0..=i64::MAX)?;
            if ahead.eat(",") { expression::integer(&mut ahead, scope, 0..=i64::MAX)? } else { 0 }
        };
        self.alignment = 1 << exponent.min(32);
        let place = self.data_label(name, true, true);
        self.data(".comm", span, cursor)?;
        (self.is_object_open, self.alignment) = (false, outer);
        let symbol = self.contents.linkage.symbol(name);
        symbol.section = Some(section(".bss", "").into());
        if !is_local && !self.locals.contains(name) {
            symbol.binding = Binding::Common;
        }
        self.contents.symbols.define(name, span, place)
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
        let is_in_function = self.sections.role == Role::Code && self.open_function.is_some();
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
        } else if self.sections.role != Role::Code || self.is_between_functions() {
            // No code can refer to data that has no label, but the loader may.
            if self.sections.role != Role::Code {
                let unlabelled = self.contents.linkage.unlabelled.entry(self.sections.current.name.clone());
                unlabelled.or_default().push(text_of(name, cursor));
            }
            self.alignment = 1;
            return Ok(());
        }
        let mut words = Object::new("", false, 1);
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
        object.align(std::mem::replace(&mut self.data_alignment, 1), span, &mut self.data_budget)?;
        object.append(name, span, cursor, &mut symbols.constants(), &mut self.data_budget)?;
        self.alignment = 1 << (object.alignment | object.bytes.len() as u64).trailing_zeros();
        Ok(())
    }
}

/// Bytes among instructions.
fn raw_data(mnemonic: &'static str, operands: Vec<Operand>, size: u8, span: Span) -> Instruction {
    Instruction {
        mnemonic,
        opcode: Opcode::data(),
        encoding: Encoding::Data,
        operands,
        modifiers: Vec::new(),
        dual: None,
        size,
        span,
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
    Diagnostic::at(span.clone(), format!("unknown directive `{name:.80}`")).suggest(
        name,
        IGNORED
            .into_iter()
            .chain([".globl", ".hidden", ".protected", ".type", ".amdgcn_target"])
            .chain(data::directives()),
    )
}
