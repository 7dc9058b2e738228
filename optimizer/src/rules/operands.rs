//! Reads an instruction of a rule. The assembler reads all but its operands, for which it is shown plain registers.

use waveproof_sim::asm::{self, Instruction, OperandKind, Place};
use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::state::parse_range;
use waveproof_sim::target::Target;

use super::names::split_word;
use super::syntax::Text;

const FIXED: [&str; 7] = ["exec", "exec_lo", "exec_hi", "vcc", "vcc_lo", "vcc_hi", "m0"];

pub(super) enum Written {
    /// `%d`, or `%d[1]`.
    Register(Text, Option<u8>),
    Fixed(OperandKind),
    /// A number, the name of a constant, or an expression.
    Value(Text),
}

pub(super) struct Parsed {
    pub text: Text,
    pub instruction: Instruction,
    pub operands: Vec<(Written, Place)>,
}

pub(super) fn parse(text: &Text, target: Target) -> Result<Parsed, Diagnostic> {
    let (mnemonic, rest) = text.first_word();
    let (bare, suffix) = asm::split_suffix(&mnemonic.text);
    let places = asm::places(bare, target).map_err(|error| error.with_span(mnemonic.span.clone()))?;
    let mut items = rest.list();
    let mut modifiers = String::new();
    if let Some(last) = items.last_mut() {
        let (operand, rest) = last.first_word();
        if rest.text.starts_with(|c: char| !c.is_ascii_alphabetic()) {
            return Err(last.error("as the last operand, an expression needs parentheses"));
        }
        (*last, modifiers) = (operand, rest.text);
    }
    if items.len() != places.len() {
        let error = text.error(format!("`{bare}` takes {} operands on {target}", places.len()));
        return Err(error.help("a rule names every operand, `vcc` included"));
    }

    let (mut shown, mut operands) = (Vec::new(), Vec::new());
    for (index, (item, place)) in items.iter().zip(places).enumerate() {
        let (open, inner, close) = unwrap(item);
        shown.push(format!("{open}{}{close}", asm_stub(index, place, target)));
        operands.push((written(inner, place, bare, target)?, place));
    }
    // The encoding is chosen afresh for each match, so only an extension counts.
    let extension = suffix.replace("_e32", "").replace("_e64", "");
    let instruction = asm::parse_instruction(&format!("{bare}{extension} {} {modifiers}", shown.join(", ")), target);
    Ok(Parsed { text: text.clone(), instruction: instruction.map_err(|error| text.error(error.message()))?, operands })
}

fn asm_stub(index: usize, place: Place, target: Target) -> String {
    let vcc = RegRange { first: Reg::VccLo, count: place.words };
    match place {
        Place { takes_vgpr: true, words, .. } => RegRange { first: Reg::V(32 * index as u8), count: words }.to_string(),
        // Some forms take no other lane mask.
        Place { takes_sgpr: true, words, .. } if usize::from(words) == target.wave().mask_words() => vcc.to_string(),
        Place { takes_sgpr: true, words, .. } => RegRange { first: Reg::S(0), count: words }.to_string(),
        _ => "0".to_owned(),
    }
}

/// Takes the source modifiers off a register.
fn unwrap(item: &Text) -> (&'static str, Text, &'static str) {
    let wrappers = [("-|", "|"), ("|", "|"), ("sext(", ")"), ("-", "")];
    let wraps = |&(open, close): &(&str, &str)| {
        item.text.strip_prefix(open).is_some_and(|rest| rest.starts_with('%') && rest.ends_with(close))
    };
    let (open, close) = wrappers.into_iter().find(wraps).unwrap_or_default();
    (open, item.slice(open.len()..item.text.len() - close.len()), close)
}

fn written(item: Text, place: Place, mnemonic: &str, target: Target) -> Result<Written, Diagnostic> {
    let (name, word) = split_word(&item.text);
    let is_float = name.contains('.') && name.parse::<f32>().is_ok();
    Ok(if let Some(rest) = name.strip_prefix('%') {
        if !is_name(rest) {
            return Err(item.error("expected a register such as `%a`, or a word of a pair such as `%a[0]`"));
        }
        Written::Register(item.slice(0..name.len()), word)
    } else if name == "null" {
        Written::Fixed(OperandKind::Null)
    } else if let Ok(range) = parse_range(&item.text, target.wave())
        && !name.starts_with(|c: char| c.is_ascii_uppercase())
    {
        if !FIXED.contains(&name) {
            return Err(item.error("a rule's registers are symbolic").help("write a name such as `%a`"));
        } else if range.count != place.words {
            return Err(item.error(format!("this operand has {} bits on {target}", 32 * u32::from(place.words))));
        }
        Written::Fixed(OperandKind::Regs(range))
    } else if let (true, Ok(float)) = (is_float, name.parse::<f64>()) {
        let has_halves =
            target.opcode(mnemonic).is_some_and(|it| it.result_type.bits == 16 || it.source_type.bits == 16);
        let bits = match place.words {
            _ if has_halves => return Err(item.error("write a 16-bit float's bits, as in 0x3c00")),
            1 => (float as f32).to_bits().into(),
            _ => float.to_bits(),
        };
        Written::Value(Text { text: bits.to_string(), ..item })
    } else {
        Written::Value(item)
    })
}

pub(super) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic()) && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// A constant's name starts with a capital.
pub(super) fn is_constant_name(text: &str) -> bool {
    is_name(text) && text.starts_with(|c: char| c.is_ascii_uppercase())
}
