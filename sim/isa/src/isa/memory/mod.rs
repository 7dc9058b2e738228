//! Loads, stores and atomics. Each kind of instruction works out its [`Addressing`]; the rest is common to all.

mod addressing;
mod buffer;
pub mod cache;
mod flat;
mod lds;
mod resource;
mod rules;
mod scalar;
mod transpose;
mod typed;

use addressing::{Addressing, Parts, Route};
use rules::{Use, admit};
use waveproof_asm::Modifier;
use waveproof_asm::target::Feature;
use waveproof_reg::Reg;
use waveproof_uop::{AtomicOp, Format, Int, Space};

use super::Table;
use crate::context::Inst;

pub(super) fn define(t: &mut Table) {
    for define in [scalar::define, flat::define, buffer::define, typed::define, lds::define, cache::define] {
        define(t);
    }
}

/// What a load or store moves, and where in the register it is.
#[derive(Clone, Copy)]
enum Data {
    /// As many as the register operand has.
    Words,
    Narrow {
        bytes: u8,
        signed: bool,
    },
    /// One half of the register.
    D16 {
        bytes: u8,
        signed: bool,
        high: bool,
    },
}

impl Data {
    /// How much it moves, with a register operand of so many words.
    fn bytes(self, words: usize) -> u64 {
        match self {
            Data::Words => 4 * words as u64,
            Data::Narrow { bytes, .. } | Data::D16 { bytes, .. } => bytes.into(),
        }
    }
}

/// Every spelling of each suffix. No instruction that exists gets two meanings from them.
const LOADS: [(&str, Data); 11] = [
    ("dword dwordx{2,3,4,8,16} b{32,64,96,128,256,512}", Data::Words),
    ("ubyte u8", Data::Narrow { bytes: 1, signed: false }),
    ("sbyte i8", Data::Narrow { bytes: 1, signed: true }),
    ("ushort u16", Data::Narrow { bytes: 2, signed: false }),
    ("sshort i16", Data::Narrow { bytes: 2, signed: true }),
    ("ubyte_d16 u8_d16 d16_u8", Data::D16 { bytes: 1, signed: false, high: false }),
    ("ubyte_d16_hi u8_d16_hi d16_hi_u8", Data::D16 { bytes: 1, signed: false, high: true }),
    ("sbyte_d16 i8_d16 d16_i8", Data::D16 { bytes: 1, signed: true, high: false }),
    ("sbyte_d16_hi i8_d16_hi d16_hi_i8", Data::D16 { bytes: 1, signed: true, high: true }),
    ("short_d16 u16_d16 d16_b16", Data::D16 { bytes: 2, signed: false, high: false }),
    ("short_d16_hi u16_d16_hi d16_hi_b16", Data::D16 { bytes: 2, signed: false, high: true }),
];

const STORES: [(&str, Data); 5] = [
    ("dword dwordx{2,3,4} b{32,64,96,128}", Data::Words),
    ("byte b8", Data::Narrow { bytes: 1, signed: false }),
    ("short b16", Data::Narrow { bytes: 2, signed: false }),
    ("byte_d16_hi b8_d16_hi d16_hi_b8", Data::D16 { bytes: 1, signed: false, high: true }),
    ("short_d16_hi b16_d16_hi d16_hi_b16", Data::D16 { bytes: 2, signed: false, high: true }),
];

/// The atomics of flat, global and buffer memory, by their names before and since gfx11.
const ATOMICS: [(&str, AtomicOp); 21] = [
    ("swap{,_x2,_b32,_b64}", AtomicOp::Swap),
    ("cmpswap{,_x2,_b32,_b64}", AtomicOp::CompareSwap),
    ("add{,_x2,_u32,_u64}", AtomicOp::Add),
    ("sub{,_x2,_u32,_u64}", AtomicOp::Sub),
    ("csub{,_u32} sub_clamp_u32", AtomicOp::SaturatingSub),
    ("cond_sub_u32", AtomicOp::ConditionalSub),
    ("inc{,_x2,_u32,_u64}", AtomicOp::Increment),
    ("dec{,_x2,_u32,_u64}", AtomicOp::Decrement),
    ("smin{,_x2} min_{i32,i64}", AtomicOp::Min { signed: true }),
    ("umin{,_x2} min_{u32,u64}", AtomicOp::Min { signed: false }),
    ("smax{,_x2} max_{i32,i64}", AtomicOp::Max { signed: true }),
    ("umax{,_x2} max_{u32,u64}", AtomicOp::Max { signed: false }),
    ("and{,_x2,_b32,_b64}", AtomicOp::And),
    ("or{,_x2,_b32,_b64}", AtomicOp::Or),
    ("xor{,_x2,_b32,_b64}", AtomicOp::Xor),
    ("add_{f32,f64}", AtomicOp::FloatAdd),
    ("pk_add_f16", AtomicOp::PackedHalfAdd),
    ("pk_add_bf16", AtomicOp::PackedBFloatAdd),
    ("fmin{,_x2} min_{,num_}{f32,f64}", AtomicOp::FloatMin),
    ("fmax{,_x2} max_{,num_}{f32,f64}", AtomicOp::FloatMax),
    ("fcmpswap{,_x2} cmpswap_f32", AtomicOp::FloatCompareSwap),
];

/// Each of `suffixes` after `prefix`.
fn names(prefix: &str, suffixes: &str) -> String {
    suffixes.split_whitespace().map(|suffix| format!("{prefix}_{suffix} ")).collect()
}

/// Loads into the first operand.
fn load<'b>(i: &Inst<'b>, data: Data, place: &dyn Addressing<'b>) {
    accept_cache_policy(i);
    admit(i, place, data.bytes(i.tuple(0).count.into()), Use::Load);
    let narrow = |bytes: u8, signed| place.load(i, 0, bytes).with_sign(signed).field(0, 8 * u32::from(bytes));
    for (reg, offset) in i.tuple(0).regs().zip((0..).step_by(4)) {
        let value = match data {
            Data::Words => place.load(i, offset, 4),
            Data::Narrow { bytes, signed } => narrow(bytes, signed),
            Data::D16 { bytes, signed, high } => {
                let rest = match i.target().sram_ecc() {
                    Some(true) => i.word(0),
                    Some(false) => i.kept(reg),
                    None => i.reg(Reg::SramEccOff).bit(0).select(i.kept(reg), 0),
                };
                rest.with_field(if high { 16 } else { 0 }, 16, narrow(bytes, signed))
            }
        };
        set_word(i, reg, value);
    }
}

/// Loads into LDS, where each lane has a slot after the address in M0. The instruction's offset counts on both sides.
fn load_to_lds<'b>(i: &Inst<'b>, data: Data, place: &dyn Addressing<'b>) {
    accept_cache_policy(i);
    i.modifier(Modifier::Lds);
    let is_cdna4 = i.has(Feature::Cdna4);
    let (words, bytes, signed) = match (data, i.instruction().mnemonic.rsplit_once("dword")) {
        (Data::Words, Some((_, ""))) => (1, 4, false),
        (Data::Words, Some((_, "x3"))) if is_cdna4 => (3, 4, false),
        (Data::Words, Some((_, "x4"))) if is_cdna4 => (4, 4, false),
        (Data::Narrow { bytes, signed }, _) => (1, bytes, signed),
        _ => return i.refuse("LDS as its destination"),
    };
    let start = i.reg(Reg::M0).field(0, if is_cdna4 { 18 } else { 16 }) + offset(i, Modifier::Offset);
    let slot = start + i.lane_id() * if words == 1 { 4 } else { 16 };
    let lds = |offset: u64, _| vec![Route { space: Space::Lds, address: slot + offset, lanes: i.active() }];
    admit(i, place, words * u64::from(bytes), Use::Load);
    i.require_reserved(Space::Lds, slot, 4 * words, i.active(), false);
    for offset in (0..4 * words).step_by(4) {
        lds.store(offset, 4, place.load(i, offset, bytes).with_sign(signed).field(0, 8 * u32::from(bytes)));
    }
}

fn store<'b>(i: &Inst<'b>, data: Data, operand: usize, place: &dyn Addressing<'b>) {
    accept_cache_policy(i);
    let value = i.plain(operand);
    admit(i, place, data.bytes(value.len()), Use::Store);
    for (word, offset) in value.words().zip((0..).step_by(4)) {
        match data {
            Data::Words => place.store(offset, 4, word),
            Data::Narrow { bytes, .. } => place.store(offset, bytes, word),
            Data::D16 { bytes, .. } => place.store(offset, bytes, word >> 16),
        }
    }
}

/// An atomic whose data operand holds the new value and then, for a compare-and-swap, the expected one.
fn atomic<'b>(i: &Inst<'b>, op: AtomicOp, operand: usize, place: &dyn Addressing<'b>) -> Int<'b> {
    accept_cache_policy(i);
    let data = i.plain(operand);
    let (value, second) = match op {
        AtomicOp::CompareSwap | AtomicOp::FloatCompareSwap => {
            (data.resize(data.len() / 2), (data >> u64::from(data.width() / 2)).resize(data.len() / 2))
        }
        AtomicOp::FloatAdd if data.len() == 1 => (data, keep_denormals(i, i.has(Feature::AtomicFaddKeepsDenormals))),
        AtomicOp::FloatMin | AtomicOp::FloatMax if !i.has(Feature::Cdna2) => {
            (data, denormals_by_mode(i, if data.len() == 1 { Format::F32 } else { Format::F64 }))
        }
        _ => (data, keep_denormals(i, true)),
    };
    admit(i, place, 4 * value.len() as u64, Use::Atomic);
    place.atomic(i, 0, op, value, second.resize(value.len()))
}

fn keep_denormals<'b>(i: &Inst<'b>, keep: bool) -> Int<'b> {
    i.builder().bit(keep).select(!0, 0).signed()
}

fn denormals_by_mode<'b>(i: &Inst<'b>, format: Format) -> Int<'b> {
    i.mode().keeps_denormal_inputs(format).select(!0, 0).signed()
}

/// Writes the first words of the first operand.
fn set_words<'b>(i: &Inst<'b>, words: impl Iterator<Item = Int<'b>>) {
    i.tuple(0).regs().zip(words).for_each(|(reg, word)| set_word(i, reg, word));
}

fn set_word<'b>(i: &Inst<'b>, reg: Reg, word: Int<'b>) {
    if reg.is_vector() { i.set_in_lanes(reg, i.active(), word) } else { i.set_reg(reg, word) }
}

/// Whether an atomic whose data operand is also its destination returns the old value.
fn returns_old(i: &Inst) -> bool {
    i.flag(Modifier::Glc) || i.flag(Modifier::Sc0) || i.modifier_bit(Modifier::TemporalHint, 0)
}

fn offset(i: &Inst, modifier: Modifier) -> u64 {
    i.modifier(modifier).unwrap_or(0) as u64
}

/// These decide when other waves see a value, which one wave cannot observe.
fn accept_cache_policy(i: &Inst) {
    use Modifier::*;
    for policy in [Glc, Slc, Dlc, Sc0, Sc1, Nt, TemporalHint, Scope] {
        i.modifier(policy);
    }
}
