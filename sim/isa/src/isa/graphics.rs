//! Exports and interpolation.

use waveproof_asm::target::Feature;
use waveproof_asm::{Modifier, OperandKind};
use waveproof_reg::Reg;
use waveproof_uop::{Event, Float, Format, Int, Op, Rounding, Space};

use super::Table;
use super::scalar::quads;
use crate::context::{Inst, Ty};

/// The three values of an attribute: at the first vertex, and the differences to the other two.
const P10: u32 = 0;
const P20: u32 = 1;
const P0: u32 = 2;

pub(super) fn define(t: &mut Table) {
    t.define("exp export", |i| {
        let flags = [Modifier::Done, Modifier::Vm, Modifier::Compr].into_iter().zip(0..);
        let flags = flags.fold(0, |all, (flag, bit)| all | u32::from(i.flag(flag)) << bit);
        i.emit(Event::Export { target: i.field(0) as u8 }, i.word(flags), i.active());
        for channel in (0..4).filter(|&channel| i.operand(channel + 1).kind != OperandKind::Off) {
            i.emit(Event::ExportChannel { channel: channel as u8 }, i.plain(channel + 1), i.active());
        }
    });

    t.define("v_interp_mov_f32", |i| i.set_float(attribute(i, 2, i.word(i.field(1) as u32))));
    t.define("v_interp_p1_f32", |i| {
        i.set_float(attribute(i, 2, i.word(P10)).fma(weight(i), attribute(i, 2, i.word(P0))))
    });
    t.define_on(
        |target| !target.has(Feature::ParameterLoads),
        "v_interp_p2_f32",
        |i| {
            i.set_float(attribute(i, 2, i.word(P20)).fma(weight(i), i.old_float()));
        },
    );

    t.define("v_interp_p1ll_f16", |i| i.set_float(half_attribute(i, P10).fma(weight(i), half_attribute(i, P0))));
    t.define("v_interp_p1lv_f16", |i| {
        let [weight, _attribute, first] = i.sources();
        let first = Float::new(first.element(Ty::F16, i.flag(Modifier::High).into()), Format::F16, i.mode());
        i.set_float(half_attribute(i, P10).fma(weight.float_as(Ty::F32), first.convert(Format::F32)));
    });
    t.define("v_interp_p2{,_legacy}_f16", |i| {
        let [weight, _attribute, sum] = i.sources();
        let sum = half_attribute(i, P20).fma(weight.float_as(Ty::F32), sum.float_as(Ty::F32));
        i.set_float(sum.convert(Format::F16));
    });

    // Since gfx11 a quad's first three lanes load the three values, and the arithmetic reads across the quad.
    t.define("{lds,ds}_param_load", |i| {
        i.modifier(Modifier::WaitVaVdst);
        i.modifier(Modifier::WaitVmVsrc);
        let place = i.lane_id() & 3;
        let value = attribute(i, 1, place.lookup([P0, P10, P20].map(|slot| i.word(slot)))).bits();
        i.set_in_lanes(i.tuple(0).first, quads(i.exec()).lane_bit(), place.eq(3).select(0, value));
    });
    t.define("v_interp_p10_f32 v_interp_p10_{,rtz_}f16_f32", |i| {
        let [a, weight, c] = i.sources();
        let [a, c] =
            [(a, 1), (c, 0)].map(|(source, lane)| from_quad(i, source.in_all_lanes().float_as(i.result_type), lane));
        i.set_float(a.fma(weight.float_as(Ty::F32), c));
    });
    t.define("v_interp_p2_f32 v_interp_p2_{,rtz_}f16_f32", |i| {
        let [a, weight, c] = i.sources();
        let sum = from_quad(i, a.in_all_lanes().float_as(i.result_type), 2)
            .fma(weight.float_as(Ty::F32), c.float_as(Ty::F32));
        i.set_float(if i.result_type == Ty::F32 { sum } else { sum.convert(Format::F16) });
    });
}

fn weight<'b>(i: &Inst<'b>) -> Float<'b> {
    let [weight, _attribute] = i.sources();
    weight.float_as(Ty::F32)
}

/// Each quad may belong to another primitive, and M0 says where the primitives are.
fn attribute<'b>(i: &Inst<'b>, operand: usize, slot: Int<'b>) -> Float<'b> {
    let address = (i.lane_id() >> 2 << 12) + (16 * i.field(operand) as u64) + slot * 4;
    let args = [address.id(), i.reg(Reg::M0).id(), i.builder().bit(true).id()];
    let load = i.builder().add(Op::Load { space: Space::Attribute, bytes: 4 }, &args);
    Float::new(Int::new(i.builder(), load), Format::F32, i.mode())
}

/// One of the two f16 attributes that share a word, as an f32.
fn half_attribute<'b>(i: &Inst<'b>, slot: u32) -> Float<'b> {
    let half = attribute(i, 2, i.word(slot)).bits().half(i.flag(Modifier::High).into());
    Float::new(half, Format::F16, i.mode()).convert(Format::F32)
}

fn from_quad<'b>(i: &Inst<'b>, value: Float<'b>, lane: u64) -> Float<'b> {
    i.modifier(Modifier::WaitExp);
    let truncates = i.instruction().mnemonic.contains("rtz");
    let value = if truncates { value.with_mode(i.mode().with_rounding(Rounding::TowardZero)) } else { value };
    let value = value.with_bits(value.bits().read_lane(i.lane_id() & !3 | lane));
    if value.format() == Format::F32 { value } else { value.convert(Format::F32) }
}
