//! A plain instance of every instruction form, for tests and for the table of what is modelled.

use super::constant::Type;
use super::field::Field;
use super::forms::{Extension, Form, Forms, InstructionSet, Slot, Takes, mnemonics};
use super::{Encoding, Modifier};
use crate::opcode::{Control, Trait};
use crate::target::{Target, Wave};

/// One line of assembly for each form that the target has. Operand `n` is in the registers from 8 × `n` on, or 32 × `n`
/// where they need more room, and a branch goes to the next instruction.
pub fn samples(target: Target) -> Vec<String> {
    let all = mnemonics(target).into_iter().filter_map(|mnemonic| InstructionSet::of(target).forms(mnemonic));
    let forms = all.flat_map(|forms| forms.iter().map(move |form| (forms, form)));
    let forms = forms.filter(|(_, form)| target.wave() == Wave::W32 || form.encoding != Encoding::Vopd);
    forms.map(|(forms, form)| sample(forms, form, target)).collect()
}

fn sample(forms: Forms, form: &Form, target: Target) -> String {
    let opcode = forms.opcode();

    let is_barrier = matches!(opcode.control, Control::BarrierSignal | Control::BarrierWait);
    let spacing = if opcode.matrix.is_some() || opcode.is(Trait::Converts32Elements) { 32 } else { 8 };
    let text = |(&slot, n): (&Slot, u8)| {
        let slot = match slot {
            // The group's own barrier.
            _ if is_barrier => return "-1".to_owned(),
            Slot::Value(_, ty) if opcode.is(Trait::ScalarResult) && opcode.is(Trait::Transcendental) => {
                Slot::Value(Takes::SGPR, ty)
            }
            _ => sized(slot, n.into(), forms, form, target),
        };
        operand(slot, spacing * n, target)
    };
    with_operands(forms.mnemonic, form, &form.slots.iter().zip(0..).map(text).collect::<Vec<_>>())
}

/// The table has the sizes of wave32, and some operands are half of that in wave64.
pub(super) fn sized(slot: Slot, index: usize, forms: Forms, form: &Form, target: Target) -> Slot {
    let (Slot::Value(takes, Type::Words(words)), opcode) = (slot, forms.opcode()) else { return slot };
    let is_halved = opcode.is(Trait::Transposes) && form.encoding == Encoding::Global && target.wave() == Wave::W64;
    let words = match opcode.matrix {
        Some(matrix) => matrix.operand_words(index, words, target),
        None if is_halved && index == 0 => words / 2,
        None => words,
    };
    Slot::Value(takes, Type::Words(words))
}

/// Adds what the form cannot do without.
pub(super) fn with_operands(mnemonic: &str, form: &Form, operands: &[String]) -> String {
    let first_half = if form.encoding == Encoding::Vopd { "v_dual_mov_b32 v255, 0 :: " } else { "" };
    let pattern = match form.extension {
        Extension::Dpp if form.is_dpp64 => " row_newbcast:1",
        Extension::Dpp => " row_shl:1",
        _ => "",
    };
    let format = match mnemonic.rsplit_once('_').filter(|_| form.encoding == Encoding::Mtbuf) {
        Some((_, channels)) => {
            format!(" format:[BUF_DATA_FORMAT{},BUF_NUM_FORMAT_FLOAT]", "_32".repeat(channels.len()))
        }
        None => String::new(),
    };
    let required = form.required.iter().map(|modifier| match modifier {
        Modifier::TemporalHint => " th:TH_ATOMIC_RETURN".to_owned(),
        flag => format!(" {flag:?}").to_lowercase(),
    });
    format!(
        "{first_half}{mnemonic}{} {}{pattern}{format}{}",
        form.suffix(),
        operands.join(", "),
        String::from_iter(required)
    )
}

pub(super) fn operand(slot: Slot, first: u8, target: Target) -> String {
    let tuple = |file, first, count: u8| format!("{file}[{first}:{}]", first + count - 1);
    let text = match slot {
        Slot::Value(takes, ty) => match ty.words(target.wave()) {
            count if takes.has(Takes::VGPR) => return tuple("v", first, count),
            count if takes.has(Takes::AGPR) => return tuple("a", first, count),
            _ if takes.has(Takes::HALF) => return format!("v{first}.l"),
            // Most instructions may read only one or two distinct scalars.
            count if takes.has(Takes::SGPR) => return tuple("s", first.min(8), count),
            1 if takes.has(Takes::VCC) => "vcc_lo",
            _ if takes.has(Takes::VCC) => "vcc",
            _ if takes.has(Takes::M0) => "m0",
            _ if takes.has(Takes::OFF) => "off",
            _ if takes.has(Takes::NULL) => "null",
            _ if takes.has(Takes::INLINE) => "-1",
            _ => "0x1234",
        },
        Slot::BufferAddress => "off",
        Slot::Field(Field::Attribute) => "attr0.x",
        Slot::Field(Field::InterpolationSlot) => "p0",
        Slot::Field(Field::ExportTarget) => "mrt0",
        Slot::Field(Field::HardwareRegister) => "hwreg(HW_REG_MODE, 0, 4)",
        Slot::Field(_) | Slot::ScalarOffset | Slot::Verbatim => "0",
    };
    text.to_owned()
}
