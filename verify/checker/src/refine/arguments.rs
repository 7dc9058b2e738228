//! A counterexample in terms of the IR's arguments.

use waveproof_ir::abi::{Form, Passing, Place, STACK_POINTER};
use waveproof_ir::lift::{LiftConfig, Oracle};
use waveproof_ir::{Parameter, Prim, Type};
use waveproof_sim::layout::KERNARG;
use waveproof_sim::memory::Location;
use waveproof_sim::state::State;
use waveproof_sim::uop::{Format, Space};

use crate::Counterexample;

/// Each parameter's name with its value, in the lane of the first difference.
pub fn of(config: &LiftConfig, found: &Counterexample) -> Vec<(String, String)> {
    let first_active = found.state.exec().trailing_zeros() as usize % found.state.wave.lanes();
    let lane = found.differences[0].lane.filter(|_| !found.differences[0].inactive).unwrap_or(first_active);
    let describe = |(index, (parameter, passing)): (usize, (&Parameter, &Passing))| {
        let prims = parameter.ty.elements();
        let bits = elements(config, &found.state, lane, parameter, passing)
            .filter(|_| prims.iter().all(|prim| prim.bits() <= 128))?;
        let texts: Vec<String> = (0..)
            .zip(prims.into_iter().zip(bits))
            .map(|(element, (prim, bits))| {
                unspecified(config, &found.state, lane, index, element).map_or_else(|| text(prim, bits), str::to_owned)
            })
            .collect();
        let (open, close) = match parameter.ty {
            Type::Vector(..) => ("<", ">"),
            Type::Aggregate(_) => ("{", "}"),
            _ => ("", ""),
        };
        Some((format!("%{}", parameter.name), format!("{open}{}{close}", texts.join(", "))))
    };
    config.function.parameters.iter().zip(&config.interface.arguments).enumerate().filter_map(describe).collect()
}

/// Where the other side is IR too, an element may have no value.
fn unspecified(
    config: &LiftConfig,
    state: &State,
    lane: usize,
    parameter: usize,
    element: usize,
) -> Option<&'static str> {
    let pairing = &config.choices.pairing;
    let spared = [false, true].map(|is_vector| {
        state.get(Oracle::Element.register(parameter, element, is_vector), if is_vector { lane } else { 0 })
    });
    match state.get(Oracle::Gate.register(parameter, 0, false), 0) & Oracle::GATE_MASK {
        _ if pairing.open_arguments.get(parameter) != Some(&true) || (spared[0] | spared[1]) & 1 == 1 => None,
        Oracle::POISON => Some("poison"),
        Oracle::UNDEF if pairing.has_undef_arguments => Some("undef"),
        _ => None,
    }
}

/// `None` for an argument that is not passed by value.
fn elements(
    config: &LiftConfig,
    state: &State,
    lane: usize,
    parameter: &Parameter,
    passing: &Passing,
) -> Option<Vec<u128>> {
    match passing {
        Passing::Kernarg(start) if parameter.facts.pointee.is_none() => {
            let mut elements = Vec::new();
            for (offset, leaf) in parameter.ty.leaves() {
                let bit = |n: u64| {
                    let at = Location::global(KERNARG + u64::from(*start) + offset + n / 8);
                    u128::from(state.memory.word(at.word()).0 >> at.shift() >> (n % 8) & 1)
                };
                let width = u64::from(leaf.prim()?.bits());
                elements.extend(
                    (0..leaf.element_count())
                        .map(|index| (0..width).rfold(0, |high, n| high << 1 | bit(index * width + n))),
                );
            }
            Some(elements)
        }
        Passing::Pieces(pieces) => {
            let mut elements = vec![0; pieces.last()?.element + 1];
            for piece in pieces {
                let word = match piece.place {
                    Place::Reg(reg) => state.get(reg, lane),
                    Place::Stack(offset) => {
                        let address =
                            u64::from(state.get(STACK_POINTER, 0) >> config.abi.stack_shift()) + u64::from(offset);
                        state.memory.word(Location { space: Space::Scratch, bank: lane as u32, address }).0
                    }
                };
                let bits = match piece.form {
                    Form::Widened if piece.prim == Prim::Half => Format::F16.encode(f32::from_bits(word).into()) as u32,
                    _ => (word & piece.mask()) >> piece.mask().trailing_zeros() & u32::MAX >> (32 - piece.width()),
                };
                elements[piece.element] |= u128::from(bits).unbounded_shl(32 * piece.word as u32);
            }
            Some(elements)
        }
        _ => None,
    }
}

fn text(prim: Prim, bits: u128) -> String {
    let spare = 128 - prim.bits();
    match (prim, prim.format()) {
        (Prim::Int(1), _) => (bits == 1).to_string(),
        (Prim::Double, _) => format!("{:?} ({bits:#x})", f64::from_bits(bits as u64)),
        (_, Some(format)) => {
            format!("{:?} ({bits:#x})", format.decode((bits as u64) << (format.bits() - prim.bits())) as f32)
        }
        (Prim::Int(_), _) if let small @ -1024..=1024 = (bits << spare).cast_signed() >> spare => small.to_string(),
        _ => format!("{bits:#x}"),
    }
}
