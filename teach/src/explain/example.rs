//! Inputs for a worked example: small, different from each other, and valid.

use waveproof_sim::asm::opcode::Trait;
use waveproof_sim::asm::{Instruction, Module};
use waveproof_sim::engine::set_bits;
use waveproof_sim::lift::{self, Control, Ty};
use waveproof_sim::memory::{Bytes, Location};
use waveproof_sim::reg::Reg;
use waveproof_sim::state::State;
use waveproof_sim::target::Feature;
use waveproof_sim::uop::{Format, Op, Space};

use crate::listing::{Operand, Site};
use crate::matrix::Map;

pub const MEMORY_BIAS: u32 = 1000;
/// Lane 2 is inactive, to show what that means.
const EXEC: u64 = 0b1011;
/// For each operand in turn, its first four lanes.
const INTEGERS: [[i64; 4]; 3] = [[7, 3, 1, -2], [2, 3, 9, 20], [5, 1, 4, 8]];
const FLOATS: [[f64; 4]; 3] = [[1.5, 4.0, 0.25, -2.75], [2.0, 4.0, 3.0, 0.5], [10.0, -1.0, 8.0, 0.125]];
const BYTES: [u64; 3] = [0x8877_6655, 0x4433_2211, 0x0c07_0400];
/// A buffer at address 256, of 4096 bytes, whose bounds count in bytes.
const DESCRIPTOR: [u32; 4] = [256, 0, 4096, 0x3000_0000];

/// For the module's first instruction.
pub fn input(module: &Module) -> State {
    let mut state = State::new(module.target.wave());
    let Ok(single) = lift::single(module, 0) else { return state };
    if let maps @ [_, ..] = &Map::all(&module.instructions[0], module.target)[..] {
        set_matrices(&mut state, maps, &module.instructions[0]);
        return state;
    }
    let has = |test: fn(Op) -> bool| single.graph.nodes().any(|(_, node)| test(node.op));
    let is_memory = has(|op| op.space().is_some());
    // Some targets need these to be aligned to 16.
    let is_wide_lds = has(|op| op.space() == Some(Space::Lds))
        && module.instructions[0].named_ranges().any(|range| range.first.is_vector() && range.count > 2);
    let crosses = module.instructions[0].is(Trait::Transposes)
        || has(|op| matches!(op, Op::ReadLane | Op::Scatter)) && single.writes.iter().any(|it| it.0.is_vector());
    let (site, mnemonic) = (Site::new(module, 0, 0), module.instructions[0].mnemonic);
    let lanes = if crosses { state.wave.lanes() } else { 4 };

    for (operand, place) in site.reads.iter().zip((0..3).cycle()) {
        let value = |lane: usize| match (operand.range.first, operand.float) {
            (Reg::Scc, _) => 1,
            _ if single.control == Control::Call => module.addresses[module.addresses.len() - 1],
            // There, M0 is the size of LDS.
            (Reg::M0, _) if is_memory && module.target.has(Feature::LdsRequiresM0Init) => 1024,
            (Reg::M0, _) => u64::from(!is_memory),
            _ if operand.is_mask => [0b0110, 0b1100, 0b0101][place],
            _ if is_wide_lds => 16 * (place + lane + 1) as u64,
            _ if is_memory => 16 * (place + lane) as u64 + 8,
            _ if crosses && place == 0 && mnemonic.contains("permute") => 4 * (lane as u64 ^ 3),
            (Reg::S(_), _) if crosses => [0x89ab_cdef, 0x0123_4567][(place + 1) % 2],
            (_, Some(format)) if crosses => format.encode((lane + 1) as f64),
            _ if crosses => (100 * place + lane + 10) as u64,
            (_, Some(Format::F16)) if is_packed(mnemonic) => {
                Format::F16.encode(FLOATS[place][lane]) | Format::F16.encode(FLOATS[place][3 - lane]) << 16
            }
            (_, Some(format)) => format.encode(FLOATS[place][lane]),
            _ if site.permutes.is_some() || has_parts(mnemonic) => BYTES[place],
            _ => INTEGERS[place][lane] as u64,
        };
        set(&mut state, operand, lanes, value);
    }
    if is_memory {
        let descriptors = module.instructions[0].named_ranges().filter(|_| mnemonic.contains("buffer"));
        for range in descriptors.filter(|range| range.count == 4 && !range.first.is_vector()) {
            range
                .regs()
                .zip(DESCRIPTOR)
                .filter(|(reg, _)| single.usage.reads.contains(reg))
                .for_each(|(reg, word)| state.set(reg, word));
        }
    }
    if has(|op| matches!(op, Op::Load { .. } | Op::Atomic { .. })) {
        state.memory = memory();
    }
    if !crosses {
        state.set_exec(if has(|op| op == Op::ReadLane) { EXEC & !1 } else { EXEC });
    }
    state
}

/// Small whole numbers in A and B. An index picks the first two of each four, and a scale is 1.
fn set_matrices(state: &mut State, maps: &[Map], instruction: &Instruction) {
    for (operand, range) in instruction.named_ranges().enumerate().filter(|(_, range)| range.count == 1) {
        match operand {
            3 if maps[0].is_sparse => state.set(range.first, 0x4444_4444),
            4.. => state.set(range.first, 0x7f7f_7f7f),
            _ => {}
        }
    }
    for map in maps.iter().filter(|map| map.name != 'D') {
        for (n, copies) in map.cells.iter().enumerate() {
            let bits = map.element.whole_number(1 + (n + n / map.shape[2]) as u32 % 3);
            for (cell, offset) in copies.iter().flat_map(|cell| set_bits(bits).map(move |offset| (cell, offset))) {
                let Some(reg) = map.registers.regs().nth((cell.bit + offset) / 32) else { continue };
                state.set_lane(reg, cell.lane, state.get(reg, cell.lane) | 1 << ((cell.bit + offset) % 32));
            }
        }
    }
}

fn is_packed(mnemonic: &str) -> bool {
    mnemonic.starts_with("v_pk_") || mnemonic.contains("_dot")
}

/// Whether it takes a word as several narrower numbers.
fn has_parts(mnemonic: &str) -> bool {
    is_packed(mnemonic) || Ty::of_mnemonic(mnemonic).1.bits < 16 || mnemonic.contains("byte")
}

fn set(state: &mut State, operand: &Operand, lanes: usize, value: impl Fn(usize) -> u64) {
    for (reg, shift) in operand.range.regs().zip([0, 32]) {
        (0..lanes.min(state.lanes_of(reg))).for_each(|lane| state.set_lane(reg, lane, (value(lane) >> shift) as u32));
    }
}

/// The first few hundred bytes of each space, as the example's lanes see it.
pub fn memory() -> Bytes {
    let banks = [(Space::Global, 0), (Space::Lds, 0), (Space::Attribute, 0), (Space::Attribute, 1024)];
    let mut bytes = Bytes::default();
    for (space, bank) in banks.into_iter().chain((0..4).map(|lane| (Space::Scratch, lane))) {
        for address in (0..512).step_by(4) {
            bytes.set_word(Location { space, bank, address }, MEMORY_BIAS + address as u32, !0);
        }
    }
    bytes
}
