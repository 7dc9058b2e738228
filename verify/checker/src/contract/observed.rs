//! Comparing registers. It is written in micro-ops, so that the engine and the prover ask the same question.

use waveproof_ir::lift::undef_bits_register;
use waveproof_sim::asm::StackAccess;
use waveproof_sim::reg::{Reg, RegRange};
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{Bit, Float, Format, Int, Mode, RegSet, unrefined_bits};

use super::{Contract, Kind, Results, Returned};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lanes {
    All,
    /// When BEFORE ends.
    ActiveAtEnd,
    ActiveAtStartOrEnd,
    InactiveAtStart,
}

#[derive(Clone, Debug)]
pub struct Observed {
    pub reg: Reg,
    pub mask: u32,
    pub lanes: Lanes,
    /// Each format in which NaNs are alike, with the lowest register of such a float.
    pub floats: Vec<(Format, Reg)>,
    /// It may be a temporary, so a difference in it settles nothing.
    pub doubtful: bool,
    /// Where each side says which bits it leaves free. AFTER may leave free only those that BEFORE does.
    pub undef_bits: Option<Reg>,
    /// It is an f32 that is rounded to a half before it is compared.
    pub is_widened_half: bool,
}

impl Contract {
    /// What to compare, of the registers that either side writes.
    pub fn observations(&self, written: &RegSet) -> Vec<Observed> {
        let whole = Observed::whole;
        let mut observed = Vec::new();
        for &reg in written {
            let is_function = self.kind == Kind::Function;
            let is_scratch_descriptor = self.keeps_scratch_descriptor && StackAccess::DESCRIPTOR.contains(reg);
            if matches!(reg, Reg::PcLo | Reg::PcHi) {
                observed.extend(is_function.then(|| whole(reg, Lanes::All)));
            } else if is_function && (self.convention.preserves(reg, self.target) || is_scratch_descriptor) {
                let lanes = if self.lane_written.contains(&reg) { Lanes::ActiveAtEnd } else { Lanes::All };
                observed.push(whole(reg, lanes));
            } else if is_function && matches!(reg, Reg::V(_)) && !self.lane_written.contains(&reg) {
                observed.push(whole(reg, Lanes::InactiveAtStart));
            } else if self.kind == Kind::Shader
                && (reg == Reg::Mode || RegRange::exec(self.target.wave()).contains(reg))
            {
                // Its epilog follows at once. Nothing is compared of a wave that has ended.
                observed.push(whole(reg, Lanes::All));
            }
        }
        let results = written.iter().filter_map(|&reg| self.result_in(reg));
        results.map(|(result, doubtful)| Observed { doubtful, ..self.observe(result) }).chain(observed).collect()
    }

    fn result_in(&self, reg: Reg) -> Option<(Returned, bool)> {
        let whole = Returned { reg, mask: !0, format: None, upper: false };
        let may_return = match (self.kind, reg) {
            (Kind::Function, Reg::V(n)) => n < self.result_vgprs && !self.convention.preserves(reg, self.target),
            (Kind::Shader, Reg::V(_) | Reg::S(_)) => true,
            _ => false,
        };
        match &self.results {
            _ if matches!(reg, Reg::PcLo | Reg::PcHi) => None,
            Results::AllBut(dead) => (!dead.contains(&reg)).then_some((whole, false)),
            Results::Listed(results) => results.iter().find(|result| result.reg == reg).map(|&result| (result, false)),
            Results::Unknown(dead) => (may_return && !dead.contains(&reg)).then_some((whole, true)),
        }
    }

    fn observe(&self, Returned { reg, mask, format, upper }: Returned) -> Observed {
        let lanes = match self.kind {
            Kind::Snippet if self.active_lanes_only => Lanes::ActiveAtStartOrEnd,
            Kind::Snippet => Lanes::All,
            _ => Lanes::ActiveAtEnd,
        };
        let below = match reg {
            Reg::S(n @ 1..) => Some(Reg::S(n - 1)),
            Reg::V(n @ 1..) => Some(Reg::V(n - 1)),
            Reg::A(n @ 1..) => Some(Reg::A(n - 1)),
            _ => None,
        };
        let floats = match format {
            Some(Format::F64) if upper => below.map(|low| (Format::F64, low)).into_iter().collect(),
            Some(format) => vec![(format, reg)],
            None if reg.numbered().is_none() => Vec::new(),
            // Untyped, it may be either word of an f64.
            None => {
                let lowest = |format| {
                    [Some(reg), below.filter(|_| format == Format::F64)]
                        .into_iter()
                        .flatten()
                        .map(move |low| (format, low))
                };
                self.loose_formats().iter().copied().flat_map(lowest).collect()
            }
        };
        let floats =
            floats.into_iter().filter(|&(format, low)| format != Format::F64 || low.offset(1).is_some()).collect();
        let undef_bits = self.refinement.as_ref().map(|_| undef_bits_register(reg));
        let is_widened_half = self.refinement.as_ref().is_some_and(|it| it.widened_halves.contains(&reg));
        Observed { reg, mask, lanes, floats, doubtful: false, undef_bits, is_widened_half }
    }
}

impl Observed {
    /// Every bit of a register, compared exactly.
    pub fn whole(reg: Reg, lanes: Lanes) -> Observed {
        Observed { reg, mask: !0, lanes, floats: Vec::new(), doubtful: false, undef_bits: None, is_widened_half: false }
    }

    /// The registers that [`Observed::differs`] reads at the end of a side.
    pub fn reads(&self, wave: Wave) -> impl Iterator<Item = Reg> {
        let doubles = self.floats.iter().filter(|(format, _)| *format == Format::F64);
        let needs_exec = self.reg.is_vector() && matches!(self.lanes, Lanes::ActiveAtEnd | Lanes::ActiveAtStartOrEnd);
        let exec = [Reg::ExecLo, Reg::ExecHi].into_iter().take(if needs_exec { wave.mask_words() } else { 0 });
        doubles
            .flat_map(|&(_, low)| [Some(low), low.offset(1)])
            .flatten()
            .chain([self.reg])
            .chain(self.undef_bits)
            .chain(exec)
    }

    /// Whether the sides differ in this lane, given the registers at the start and at each side's end.
    pub fn differs<'b>(
        &self,
        wave: Wave,
        start: &dyn Fn(Reg) -> Int<'b>,
        ends: [&dyn Fn(Reg) -> Int<'b>; 2],
    ) -> Bit<'b> {
        let rounded =
            |word: Int<'b>| Float::new(word, Format::F32, Mode(word.builder().word(0xf0))).convert(Format::F16).bits();
        let words =
            ends.map(
                |end| if self.is_widened_half { rounded(end(self.reg)) } else { end(self.reg) & u64::from(self.mask) },
            );
        let unequal = match self.undef_bits {
            Some(undef_bits) => unrefined_bits(words, ends.map(|end| end(undef_bits))).ne(0),
            None => words[0].ne(words[1]),
        };
        let excused = self.floats.iter().map(|&(format, low)| match (format, low.offset(1)) {
            (Format::F64, Some(high)) => nans_match(format, ends.map(|end| end(low).join(end(high)))),
            _ => nans_match(format, words),
        });
        let differs = excused.fold(unequal, |differs, excused| differs & !excused);
        let active = |regs: &dyn Fn(Reg) -> Int<'b>| match wave {
            Wave::W32 => regs(Reg::ExecLo).lane_bit(),
            Wave::W64 => regs(Reg::ExecLo).join(regs(Reg::ExecHi)).lane_bit(),
        };
        match self.lanes {
            _ if !self.reg.is_vector() => differs,
            Lanes::All => differs,
            Lanes::ActiveAtEnd => differs & active(ends[0]),
            Lanes::ActiveAtStartOrEnd => differs & (active(start) | active(ends[0])),
            Lanes::InactiveAtStart => differs & !active(start),
        }
    }
}

/// Whether both values are NaN. For f16, whether in each half they are both NaN or else equal.
pub fn nans_match<'b>(format: Format, values: [Int<'b>; 2]) -> Bit<'b> {
    let both_nan = |values: [Int<'b>; 2]| {
        let [a, b] = values.map(|value| Float::new(value, format, Mode(value.builder().word(0))).is_nan());
        a & b
    };
    let half = |n| both_nan(values.map(|value| value.half(n))) | values[0].half(n).eq(values[1].half(n));
    if format == Format::F16 { half(0) & half(1) } else { both_nan(values) }
}
