//! The `llvm.amdgcn` intrinsics that cross lanes. An inactive lane has no values, so what is read from one is free.

use waveproof_sim::asm::Modifier;
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{Bit, Int};

use super::amdgcn::immediate;
use super::integer::limits;
use super::intrinsic::not_modelled;
use super::value::{Scalar, exactly};
use super::{ILL_TYPED, Lifter, Result};
use crate::{Body, Flags, Instruction, Operand, Prim};

/// `llvm.amdgcn.icmp` numbers them from 32.
const INT_PREDICATES: [&str; 10] = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];

/// For each local, whether it reaches an intrinsic that has it computed in lanes that are otherwise inactive.
pub fn in_wider_mode(body: &Body) -> Vec<bool> {
    let widens = |it: &&Instruction| {
        matches!(it.intrinsic(), Some("amdgcn.wqm" | "amdgcn.strict.wqm" | "amdgcn.wwm" | "amdgcn.strict.wwm"))
    };
    let (mut reached, mut frontier): (_, Vec<_>) =
        (vec![false; body.definitions.len()], body.instructions.iter().filter(widens).collect());
    while let Some(instruction) = frontier.pop() {
        let fresh = instruction
            .operands
            .iter()
            .filter_map(Operand::local)
            .filter(|&local| !std::mem::replace(&mut reached[local], true));
        frontier.extend(fresh.filter_map(|local| body.definitions[local]).map(|index| &body.instructions[index]));
    }
    reached
}

impl<'b> Lifter<'b> {
    pub(super) fn cross_lane(&self, name: &str, call: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let (operands, prim) = (&call.operands[..], call.ty.prim().unwrap_or(Prim::BOOL));
        let lane = |index: usize| Ok::<_, String>(self.uniform(self.scalar(operands.get(index).ok_or(ILL_TYPED)?)?));
        let per_lane = |index: usize| self.scalar(operands.get(index).ok_or(ILL_TYPED)?);
        match name {
            "wqm" | "softwqm" | "strict.wqm" | "wwm" | "strict.wwm" => {
                return self.operand(operands.first().ok_or(ILL_TYPED)?);
            }
            "set.inactive" => {
                return self.elementwise(operands, |it| exactly(it).map(|[a, b]| Scalar::choose(self.active, a, b)));
            }
            _ if call.result.is_some_and(|local| self.in_wider_mode[local]) => {
                return Err(format!("`llvm.amdgcn.{name:.80}` in whole-wave or whole-quad mode is not modelled"));
            }
            _ => {}
        }
        let each = |f: &dyn Fn(&[Scalar<'b>]) -> Result<Scalar<'b>>| self.elementwise(operands, f);
        match name {
            "ballot" => each(&|it| exactly(it).map(|[condition]| self.ballot(prim, condition))),
            "icmp" => {
                let predicate = INT_PREDICATES.get(immediate(call, 2)?.wrapping_sub(32) as usize).ok_or(ILL_TYPED)?;
                each(&|it| Ok(self.ballot(prim, self.compare_integers(predicate, Flags::default(), &it[..2])?)))
            }
            "fcmp" => {
                let outcomes = u8::try_from(immediate(call, 2)?).ok().filter(|&code| code < 16).ok_or(ILL_TYPED)?;
                each(&|it| Ok(self.ballot(prim, self.compare_floats(outcomes, Flags::default(), &it[..2])?)))
            }
            "inverse.ballot" => {
                let mask = lane(0)?;
                Ok(vec![Scalar::from_bit(mask.bits.resize(self.wave().mask_words()).lane_bit()).poison_if(mask.poison)])
            }
            "s.wqm" | "s.quadmask" if [32, 64].contains(&prim.bits()) => {
                let (mask, registers) = (lane(0)?, if prim.bits() == 32 { "s0, s2" } else { "s[0:1], s[2:3]" });
                let written = self.execute(
                    &format!("s_{}_b{} {registers}", &name[2..], prim.bits()),
                    &[(Reg::S(2), mask.bits)],
                    self.active,
                )?;
                Ok(vec![Scalar::new(prim, written.get(Reg::S(0), prim.words())).poison_if(mask.poison)])
            }
            _ if let Some(operation) = name.strip_prefix("wave.reduce.") => {
                self.reduce(operation, call).map(|total| vec![total])
            }

            "readfirstlane" => self.moved(call, 0, None, &[], |_, value| Ok(self.first_lane(value))),
            "readlane" => {
                lane(1).and_then(|from| self.moved(call, 0, None, &[from], |_, value| Ok(value.read_lane(from.bits))))
            }
            "writelane" => {
                let (to, last) = (lane(1)?, self.wave().lanes() as u64 - 1);
                self.operand(&operands[0])?.into_iter().for_each(|value| self.doubt_divergence(value));
                let is_target = self.builder.lane_id().eq(to.bits & last);
                self.moved(call, 0, Some(2), &[to], |old, value| Ok(is_target.select(self.first_lane(value), old)))
            }
            "update.dpp" | "mov.dpp" => {
                let source = usize::from(name == "update.dpp");
                let [control, rows, banks, bound] = [1, 2, 3, 4].map(|n| immediate(call, source + n));
                let (control, bound) = (control?, if bound? == 1 { "bound_ctrl:1" } else { "" });
                let code = format!(
                    "v_mov_b32_dpp v0, v2 quad_perm:[0,0,0,0] row_mask:{} bank_mask:{} {bound} ; {control}",
                    rows? & 15,
                    banks? & 15
                );
                // `mov.dpp` leaves unspecified what it does not write.
                self.moved(call, source, (source == 1).then_some(0), &[], |old, value| {
                    let set_control = |module: &mut waveproof_sim::asm::Module| {
                        let modifiers = module.instructions[0].modifiers.iter_mut();
                        modifiers
                            .filter(|(modifier, _)| *modifier == Modifier::DppCtrl)
                            .for_each(|(_, value)| *value = control.into());
                    };
                    Ok(self
                        .execute_edited(&code, set_control, &[(Reg::V(0), old), (Reg::V(2), value)], self.active)?
                        .get_or(Reg::V(0), old))
                })
            }
            "mov.dpp8" => {
                let selectors = immediate(call, 1)?;
                let list = (0..8).map(|n| (selectors >> (3 * n) & 7).to_string()).collect::<Vec<_>>().join(",");
                self.moved_by(&format!("v_mov_b32_dpp v0, v2 dpp8:[{list}]"), call, 0, None, &[])
            }
            "permlane16" | "permlanex16" => {
                let code =
                    format!("v_{name}_b32 v0, v2, s0, s1 op_sel:[{},{}]", immediate(call, 4)?, immediate(call, 5)?);
                self.moved_by(&code, call, 1, Some(0), &[(Reg::S(0), lane(2)?), (Reg::S(1), lane(3)?)])
            }
            "permlane16.var" | "permlanex16.var" => {
                let code = format!(
                    "v_{}_b32 v0, v2, v4 op_sel:[{},{}]",
                    name.replace('.', "_"),
                    immediate(call, 3)?,
                    immediate(call, 4)?
                );
                self.moved_by(&code, call, 1, Some(0), &[(Reg::V(4), per_lane(2)?)])
            }
            "permlane64" if self.wave() == Wave::W32 => {
                self.doubt("`llvm.amdgcn.permlane64` is not defined in wave32");
                self.moved(call, 0, None, &[], |_, value| Ok(value))
            }
            "permlane64" => self.moved_by("v_permlane64_b32 v0, v2", call, 0, None, &[]),
            "ds.swizzle" => self.moved_by(
                &format!("ds_swizzle_b32 v0, v2 offset:{}", immediate(call, 1)? & 0xffff),
                call,
                0,
                None,
                &[],
            ),
            "ds.bpermute" => self.moved_by("ds_bpermute_b32 v0, v4, v2", call, 1, None, &[(Reg::V(4), per_lane(0)?)]),
            _ => Err(not_modelled(&format!("amdgcn.{name}"))),
        }
    }

    pub(super) fn doubt_divergence(&self, value: Scalar<'b>) {
        self.doubt_if(value.bits.ne(self.first_lane(value.bits)), "lanes disagree on a value that must be uniform");
    }

    /// An operand that has to be in an SGPR, which the compiler takes from the first lane.
    fn uniform(&self, value: Scalar<'b>) -> Scalar<'b> {
        self.doubt_divergence(value);
        Scalar::new(value.prim, self.first_lane(self.exact(value))).poison_if(self.in_any_lane(value.poison))
    }

    fn in_any_lane(&self, condition: Bit<'b>) -> Bit<'b> {
        (condition & self.active).any(self.wave())
    }

    fn ballot(&self, prim: Prim, condition: Scalar<'b>) -> Scalar<'b> {
        let mask = |bit: Int<'b>| (bit.ne(0) & self.active).ballot(self.wave());
        Scalar::new(prim, mask(condition.bits))
            .with_free(mask(condition.free))
            .poison_if(self.in_any_lane(condition.poison))
    }

    fn reduce(&self, operation: &str, call: &Instruction) -> Result<Scalar<'b>> {
        let value = self.scalar(call.operands.first().ok_or(ILL_TYPED)?)?;
        let (step, identity) = match operation {
            "add" | "sub" => ("add", self.word(0)),
            "or" | "xor" | "umax" => (operation, self.word(0)),
            "and" | "umin" => (operation, value.all_ones()),
            "min" => ("smin", limits(value, true)[1]),
            "max" => ("smax", limits(value, true)[0]),
            _ => return Err(not_modelled(&format!("amdgcn.wave.reduce.{operation}"))),
        };
        let mut total = Scalar::new(value.prim, self.active.select(self.exact(value), identity));
        for distance in (0..self.wave().lanes().ilog2()).map(|level| 1 << level) {
            let partner = Scalar::new(value.prim, total.bits.read_lane(self.builder.lane_id() ^ distance));
            total = self.reduction_step(step, value.prim, call, &[total, partner])?;
        }
        let total = total.bits.read_lane(self.word(0));
        Ok(Scalar::new(value.prim, if operation == "sub" { -total } else { total })
            .poison_if(self.in_any_lane(value.poison)))
    }

    /// As [`Lifter::moved`], by an instruction from v2 to v0.
    fn moved_by(
        &self,
        code: &str,
        call: &Instruction,
        source: usize,
        old: Option<usize>,
        controls: &[(Reg, Scalar<'b>)],
    ) -> Result<Vec<Scalar<'b>>> {
        let inputs: Vec<_> = controls.iter().map(|&(reg, value)| (reg, self.exact(value))).collect();
        self.moved(call, source, old, &controls.iter().map(|&(_, value)| value).collect::<Vec<_>>(), |old, value| {
            let written =
                self.execute(code, &[&inputs[..], &[(Reg::V(0), old), (Reg::V(2), value)]].concat(), self.active)?;
            Ok(written.get_or(Reg::V(0), old))
        })
    }

    /// Moves each word of an operand between lanes, and its shadows with it. `shift` gets the old word and the source.
    fn moved(
        &self,
        call: &Instruction,
        source: usize,
        old: Option<usize>,
        controls: &[Scalar<'b>],
        shift: impl Fn(Int<'b>, Int<'b>) -> Result<Int<'b>>,
    ) -> Result<Vec<Scalar<'b>>> {
        let operand =
            |index: usize| self.operand(call.operands.get(index).filter(|it| it.ty == call.ty).ok_or(ILL_TYPED)?);
        let sources = operand(source)?;
        let unspecified = || {
            Ok(sources.iter().map(|it| Scalar::constant(self.builder, it.prim, 0).with_free(it.all_ones())).collect())
        };
        let reads_active_lane = call.calls("amdgcn.readfirstlane") || call.calls("amdgcn.writelane");
        let element = |(old, value): (Scalar<'b>, &Scalar<'b>)| {
            let words = |old: Int<'b>, new: Int<'b>| {
                let moved: Result<Vec<_>> =
                    old.words().zip(new.words()).map(|(old, new)| shift(old, new).map(Int::id)).collect();
                Ok::<_, String>(Int::from_words(self.builder, moved?))
            };
            let free = if reads_active_lane { value.free } else { self.active.select(value.free, value.all_ones()) };
            let poison = shift(old.poison.int(), (value.poison & self.active).int())?.ne(0);
            Ok(Scalar::new(value.prim, words(old.bits, value.bits)?)
                .with_free(words(old.free, free)?)
                .poison_if(poison)
                .tainted_by(controls))
        };
        old.map_or_else(unspecified, operand)?.into_iter().zip(&sources).map(element).collect()
    }
}
