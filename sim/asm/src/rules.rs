//! What makes an instruction illegal although each operand fits its form: register limits and alignment, literals,
//! the constant bus, and the register banks of dual issue.

use waveproof_reg::{Reg, RegRange};

use super::constant::Type;
use super::explain::no_such_register;
use super::fit::{self, first_register};
use super::forms::{self, Form, InstructionSet, Slot, Takes};
use super::{Encoding, Instruction, Modifier, Operand, OperandKind, Result};
use crate::diagnostic::Diagnostic;
use crate::opcode::{MatrixUnit, Trait};
use crate::special::special;
use crate::target::{Feature, Target, Wave};

impl Instruction {
    /// Checks that the target can encode this instruction as it stands, and gives the size of that encoding.
    ///
    /// It is for instructions that code has built or edited. The error has a span but no source.
    pub fn validate(&self, target: Target) -> Result<u8> {
        if self.encoding == Encoding::Data {
            return Ok(self.size);
        }
        let second_form = self.dual.as_ref().map(|second| second.form(target)).transpose()?;
        check(self, self.form(target)?, second_form, target)
    }

    /// How many registers an operand stands for, even if it is a constant.
    pub fn operand_words(&self, index: usize, target: Target) -> Option<u8> {
        let form = self.form(target).ok().filter(|form| index < form.slots.len())?;
        match fit::resolve(self, form, index, target) {
            Slot::Value(_, ty) => Some(ty.words(target.wave())),
            _ => None,
        }
    }

    /// The form of this instruction's encoding that its operands and modifiers fit.
    pub(super) fn form(&self, target: Target) -> Result<&'static Form> {
        let forms = InstructionSet::of(target).forms(self.mnemonic).filter(|forms| forms.mnemonic == self.mnemonic);
        let forms = forms.ok_or_else(|| forms::unknown_mnemonic(self.mnemonic, self.span.clone(), target))?;
        let mut misfits = Vec::new();
        for form in forms.iter().filter(|form| form.encoding == self.encoding) {
            match fit::check(self, form, target) {
                Ok(()) => return Ok(form),
                Err(misfit) => misfits.push((misfit, form)),
            }
        }
        Err(match misfits.into_iter().max_by_key(|(misfit, form)| misfit.rank(form)) {
            Some((misfit, form)) => misfit.explain(self, &[], form, target),
            None => self.error(format!("`{}` has no {:?} encoding on {target}", self.mnemonic, self.encoding)),
        })
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::at(self.span.clone(), message)
    }
}

/// An operand with its place and its slot.
type Placed<'a> = (usize, (&'a Operand, &'a Slot));

fn placed<'a>(instruction: &'a Instruction, form: &'a Form) -> impl Iterator<Item = Placed<'a>> + Clone {
    instruction.operands.iter().zip(&form.slots).enumerate()
}

/// Checks an instruction whose halves fit these forms, and gives its size.
pub(super) fn check(instruction: &Instruction, form: &Form, second_form: Option<&Form>, target: Target) -> Result<u8> {
    let second = instruction.dual.as_deref().zip(second_form);
    let operands = placed(instruction, form).chain(second.into_iter().flat_map(|(second, form)| placed(second, form)));
    for (_, (operand, _)) in operands.clone() {
        check_register(operand, instruction, target)?;
    }
    let has_literal = check_literals(operands.clone())?;
    match form.encoding {
        Encoding::Vop1 | Encoding::Vop2 | Encoding::Vopc | Encoding::Vop3 | Encoding::Vop3p | Encoding::Vopd => {
            check_constant_bus(instruction, operands, target)?;
            check_vector_registers(instruction, form)?;
            check_addend(instruction)?;
            check_negated_factors(instruction)?;
        }
        Encoding::Vinterp => check_vector_registers(instruction, form)?,
        Encoding::Ds | Encoding::Flat | Encoding::Global => check_memory_data(instruction, form)?,
        Encoding::Export => check_compressed_export(instruction)?,
        _ => {}
    }
    if form.encoding == Encoding::Vopd || second.is_some() {
        check_dual_issue(instruction, form, target)?;
        return Ok(if has_literal { 12 } else { 8 });
    }
    Ok(form.size + extra_bytes(instruction, form, has_literal, target))
}

fn extra_bytes(instruction: &Instruction, form: &Form, has_literal: bool, target: Target) -> u8 {
    match (form.encoding, instruction.operands.last().map(|operand| &operand.kind)) {
        (Encoding::Smem, Some(OperandKind::Field(0x100..))) if target.has(Feature::SmemLiteralOffset) => 4,
        // Each address of a list, after the first, takes a byte.
        (Encoding::Image, Some(OperandKind::Verbatim(text))) if !target.has(Feature::VImageEncoding) => {
            let list = text.split(" [").nth(1).map_or("", |rest| rest.split(" s[").next().unwrap_or(rest));
            (list.matches('v').count().clamp(1, 13) as u8 - 1).next_multiple_of(4)
        }
        _ if has_literal && !form.slots.iter().any(|slot| slot.is_only(Takes::LITERAL)) => 4,
        _ => 0,
    }
}

fn check_register(operand: &Operand, instruction: &Instruction, target: Target) -> Result<()> {
    let span = || operand.span.clone();
    let (range, needs) = match operand.kind {
        OperandKind::Regs(range @ RegRange { first: Reg::FlatScratchLo | Reg::FlatScratchHi, .. }) => {
            (Some(range), Some(Feature::FlatScratchRegister))
        }
        OperandKind::Regs(range) => (Some(range), None),
        OperandKind::Special(name) if let Some(special) = special(name) => (None, special.needs),
        _ => return Ok(()),
    };
    if needs.is_some_and(|feature| !target.has(feature)) {
        return Err(no_such_register(span(), Reg::Scc, target));
    }
    let Some((range, (prefix, number))) = range.and_then(|range| Some((range, range.first.numbered()?))) else {
        return Ok(());
    };
    let count = u32::from(range.count);
    if number + count > fit::file_size(range.first, target) {
        return Err(no_such_register(span(), range.first, target));
    }
    let alignment = match range.first {
        Reg::S(_) | Reg::Ttmp(_) => count.next_power_of_two().min(4),
        _ if !target.has(Feature::Cdna2) || instruction.is(Trait::Transposes) && count == 3 => 1,
        _ if count > 1 || instruction.mnemonic.starts_with("ds_gws") => 2,
        _ => 1,
    };
    if number % alignment != 0 {
        let aligned = number - number % alignment;
        return Err(Diagnostic::at(span(), format!("`{range}` must start at a multiple of {alignment} on {target}"))
            .help(format!("use a tuple such as `{prefix}[{aligned}:{}]`", aligned + count - 1)));
    }
    Ok(())
}

fn is_literal(operand: &Operand, slot: &Slot) -> bool {
    matches!(operand.kind, OperandKind::Literal(_) | OperandKind::Symbolic { .. }) && slot.takes(Takes::LITERAL)
}

/// Says whether there is a literal. Several operands may share it.
fn check_literals<'a>(operands: impl Iterator<Item = Placed<'a>>) -> Result<bool> {
    let mut literals =
        operands.filter(|(_, (operand, slot))| is_literal(operand, slot)).map(|(_, (operand, _))| operand);
    let Some(first) = literals.next() else { return Ok(false) };
    match literals.find(|other| other.kind != first.kind || matches!(other.kind, OperandKind::Symbolic { .. })) {
        Some(other) => Err(Diagnostic::at(other.span.clone(), "an instruction has room for only one literal")
            .help("move one of them to a register first")),
        None => Ok(true),
    }
}

/// A vector instruction reads SGPRs and literals over a bus that carries one value, or two since gfx10.
fn check_constant_bus<'a>(
    instruction: &Instruction,
    operands: impl Iterator<Item = Placed<'a>>,
    target: Target,
) -> Result<()> {
    #[derive(Clone, Copy, PartialEq)]
    enum Read {
        Regs(RegRange),
        Special(&'static str),
        Literal { words: u8 },
    }
    let mnemonic = instruction.mnemonic;
    let limit = if instruction.is(Trait::WideShift) { 1 } else { target.constant_bus_limit() };
    let is_named =
        |name: &str| mnemonic == name || instruction.dual.as_ref().is_some_and(|second| second.mnemonic == name);
    let implicit = if mnemonic.starts_with("v_div_fmas") || is_named("v_dual_cndmask_b32") {
        RegRange::new(Reg::VccLo, Type::Mask.words(target.wave()))
    } else {
        (mnemonic.starts_with("v_movrel") || mnemonic.starts_with("v_interp")).then_some(Reg::M0.into())
    };
    let mut reads = [implicit.map(Read::Regs), None];
    for (index, (operand, &slot)) in operands {
        let Slot::Value(takes, own_type) = slot else { continue };
        let is_result = index == 0 && !takes.has(Takes::INLINE) || index == 1 && own_type == Type::Mask;
        let read = Some(match operand.kind {
            _ if is_result => continue,
            // The lane select has a path of its own from m0.
            OperandKind::Regs(RegRange { first: Reg::M0, .. }) if index == 2 && mnemonic == "v_writelane_b32" => {
                continue;
            }
            OperandKind::Regs(range) if !range.first.is_vector() => Read::Regs(range),
            OperandKind::Special(name) if name != "src_lds_direct" => Read::Special(name),
            _ if is_literal(operand, &slot) => Read::Literal { words: own_type.words(target.wave()) },
            _ => continue,
        });
        match reads[..limit].iter_mut().find(|earlier| earlier.is_none() || **earlier == read) {
            Some(place) => *place = read,
            None => {
                let most = ["one SGPR or literal", "two SGPRs or literals"][limit - 1];
                let counting = implicit.map_or(String::new(), |range| format!(", and `{range}` is read implicitly"));
                return Err(Diagnostic::at(
                    operand.span.clone(),
                    format!("the constant bus lets `{mnemonic}` read only {most} on {target}{counting}"),
                )
                .help("copy one to a VGPR first"));
            }
        }
    }
    Ok(())
}

fn check_vector_registers(instruction: &Instruction, form: &Form) -> Result<()> {
    let vgprs =
        placed(instruction, form).filter(|(_, (operand, _))| first_register(operand).is_some_and(Reg::is_vector));
    let mut halves = vgprs.clone().filter(|(_, (_, slot))| slot.takes(Takes::HALF)).map(|(_, (operand, _))| operand);
    let is_half = |operand: &Operand| matches!(operand.kind, OperandKind::Half { .. });
    if let Some(first) = halves.next()
        && let Some(other) = halves.find(|other| is_half(other) != is_half(first))
    {
        return Err(Diagnostic::at(
            other.span.clone(),
            "16-bit operands are written either all as halves or all as whole VGPRs",
        )
        .help("add `.l` to the whole ones"));
    }
    if let Some(op_sel @ 1..) = instruction.modifier(Modifier::OpSel).filter(|_| form.encoding != Encoding::Vop3p) {
        let (results, sources) =
            instruction.operands.split_at(usize::from(!instruction.mnemonic.starts_with("v_cmpx")));
        // An accumulator is src2 as well as the result.
        let accumulator = results.iter().filter(|_| instruction.mnemonic.starts_with("v_fmac_"));
        for (bit, operand) in sources.iter().chain(accumulator).chain(results).enumerate() {
            if matches!(operand.kind, OperandKind::Half { high, .. } if high != (op_sel >> bit & 1 == 1)) {
                return Err(
                    Diagnostic::at(operand.span.clone(), "`op_sel` selects the other half").help("leave `op_sel` out")
                );
            }
        }
    }
    if matches!(instruction.mnemonic, "v_qsad_pk_u16_u8" | "v_mqsad_pk_u16_u8" | "v_mqsad_u32_u8")
        && let OperandKind::Regs(result) = instruction.operands[0].kind
        && let Some(source) = instruction.operands[1..].iter().find(
            |source| matches!(source.kind, OperandKind::Regs(range) if range.regs().any(|reg| result.contains(reg))),
        )
    {
        return Err(Diagnostic::at(
            source.span.clone(),
            format!("`{}` may not overwrite a source", instruction.mnemonic),
        )
        .help("choose other registers for the result"));
    }
    Ok(())
}

fn check_addend(instruction: &Instruction) -> Result<()> {
    let Some(matrix) = instruction.matrix().filter(|it| it.unit == MatrixUnit::Mfma && !it.is_sparse) else {
        return Ok(());
    };
    let addend = &instruction.operands[3];
    let (Some(result), Some(own)) = (instruction.operands[0].kind.range(), addend.kind.range()) else { return Ok(()) };
    let overlaps = own != result && own.regs().any(|reg| result.contains(reg));
    let message = match [result, own].map(|range| matches!(range.first, Reg::A(_))) {
        [true, false] | [false, true] => "the addend and the result are either both VGPRs or both AGPRs",
        _ if overlaps && result.count > 4 && !matrix.has_mixed_formats => "the addend overlaps the result in part",
        _ => return Ok(()),
    };
    Err(Diagnostic::at(addend.span.clone(), message).help(format!("use `{result}`, or other registers of its kind")))
}

fn check_negated_factors(instruction: &Instruction) -> Result<()> {
    let negates = |modifier| instruction.modifier(modifier).is_some_and(|list| list & 0b11 != 0);
    match instruction.mnemonic.starts_with("v_dot4_f32") && [Modifier::NegLo, Modifier::NegHi].into_iter().any(negates)
    {
        true => Err(instruction.error("`neg_lo` and `neg_hi` apply only to the addend of 8-bit floats")),
        false => Ok(()),
    }
}

fn check_memory_data(instruction: &Instruction, form: &Form) -> Result<()> {
    let is_agpr = |operand| matches!(first_register(operand), Some(Reg::A(_)));
    let mut data =
        placed(instruction, form).filter(|(_, (_, slot))| slot.takes(Takes::AGPR)).map(|(_, (operand, _))| operand);
    if let Some(first) = data.next()
        && let Some(other) = data.find(|other| is_agpr(other) != is_agpr(first))
    {
        return Err(Diagnostic::at(other.span.clone(), "the data and the result are either all VGPRs or all AGPRs"));
    }
    let returns = instruction.modifier(Modifier::TemporalHint).is_some_and(|hint| hint & 1 == 1);
    if returns && instruction.mnemonic.contains("atomic") && !form.required.has(Modifier::TemporalHint) {
        return Err(instruction
            .error("this atomic returns a value, and has no register for it")
            .help("add one as the first operand"));
    }
    Ok(())
}

fn check_compressed_export(instruction: &Instruction) -> Result<()> {
    let is_paired = instruction.operands[1..].chunks(2).all(|pair| pair[0].kind == pair[1].kind);
    if instruction.modifier(Modifier::Compr) == Some(1) && !is_paired {
        return Err(instruction.error("a compressed export names each register twice").help("write `v0, v0, v1, v1`"));
    }
    Ok(())
}

fn check_dual_issue(first: &Instruction, form: &Form, target: Target) -> Result<()> {
    let is_half = |half: &Instruction| half.encoding == Encoding::Vopd;
    let Some(second) =
        first.dual.as_deref().filter(|second| is_half(first) && is_half(second) && second.dual.is_none())
    else {
        return Err(first.error("dual issue takes two `v_dual_` instructions").help("write `v_dual_.. :: v_dual_..`"));
    };
    if target.wave() == Wave::W64 {
        return Err(first.error("dual issue exists only in wave32").help("pass --wave 32, or write two instructions"));
    }
    if !form.can_lead {
        return Err(first
            .error(format!("`{}` can only be the second of a pair", first.mnemonic))
            .help("swap the halves"));
    }
    let two_moves = target.has(Feature::DualMovesShareBanks)
        && first.mnemonic == "v_dual_mov_b32"
        && second.mnemonic == first.mnemonic;
    // The result, two sources and an addend, each with the number of banks that its port tells apart.
    for (port, banks) in [2, 4, 4, 2].into_iter().enumerate().take(if two_moves { 1 } else { 4 }) {
        let vgpr = |half: &Instruction| {
            let accumulates = half.mnemonic.contains("fmac") || half.mnemonic.contains("acc");
            let operand = half.operands.get(if port == 3 && accumulates { 0 } else { port })?;
            if let Some(Reg::V(number)) = first_register(operand) { Some((number, operand.span.clone())) } else { None }
        };
        if let (Some((x, _)), Some((y, span))) = (vgpr(first), vgpr(second))
            && x % banks == y % banks
        {
            return Err(Diagnostic::at(span, format!("v{x} and v{y} are in the same register bank"))
                .help(format!("in a dual-issue pair, the numbers of these two must differ modulo {banks}")));
        }
    }
    Ok(())
}
