//! Where the objects behind pointers end, and when other threads have them, where both sides are IR.
//!
//! Some extra inputs, which both sides share, put one *hole* at an offset from one base: a pointer parameter, every
//! loaded pointer, or every variable. A wide hole is the outside of the base's object, so that an access there which is
//! based on it is undefined. A hole of one byte is another thread's, from one release until one acquire.
//!
//! Where it is not known what a pointer is based on, BEFORE must avoid every hole that may apply, and AFTER none. AFTER's
//! phis carry their base with them.

use std::collections::BTreeSet;

use waveproof_sim::uop::{Bit, Int};

use super::memory::Route;
use super::poison::Oracle;
use super::value::Scalar;
use super::variables::{Holder, Variable};
use super::{Lifter, Result};
use crate::address_space::{CONSTANT, CONSTANT_32, FLAT, GLOBAL, LOCAL};
use crate::{Facts, Flags, Instruction, Opcode, Operand, Parameter, Prim, Root, Type, Value};

/// An object has no gaps, so that a hole must be wider than any that a rewrite would fill.
const WIDE: u64 = 1 << 16;
/// How many `select`s and other steps are followed back from an address.
const MAX_STEPS: usize = 64;

/// The parts of a phi, after those of its value, that say what it is based on.
const PROVENANCE: [usize; 2] = [9, 10];

/// The inputs that describe the hole.
#[derive(Clone, Copy)]
enum Input {
    Kind,
    Base,
    Edge,
    Release,
    Acquire,
}

/// The values of [`Input::Kind`] that make one.
const PAST_END: u64 = 1;
const BEFORE_START: u64 = 2;
const LENT: u64 = 3;
/// Trials seldom hit a hole of one byte, and so it has a second value.
const ALSO_LENT: u64 = 5;
/// The bit of [`Input::Kind`] that makes the caller access memory through the result.
const RESULT_IS_USED: u64 = 5;

/// The values of [`Input::Base`]. The parameters follow.
const LOADED: usize = 0;
const VARIABLE: usize = 1;

/// One thing that a pointer may be based on.
struct Base<'b> {
    number: usize,
    /// The low word of its value, if that is known.
    start: Option<Int<'b>>,
    lanes: Bit<'b>,
    /// Whether other threads may use its memory.
    is_shared: bool,
}

fn is_pointer(ty: &Type) -> bool {
    matches!(ty, Type::Scalar(Prim::Pointer(_)))
}

/// Whether nothing says how large the object behind it is.
fn is_unbounded(parameter: &Parameter) -> bool {
    is_pointer(&parameter.ty) && parameter.facts.pointee.is_none() && !parameter.attributes.contains_key("sret")
}

impl<'b> Lifter<'b> {
    pub(super) fn keep_in_bounds(&self, operand: &Operand, pointer: Scalar<'b>, bytes: u64) -> Result<()> {
        let (mut start, mut bytes) = (pointer.bits.word(0), bytes);
        // The backend widens narrow loads of constant memory to their word.
        let is_constant = matches!(pointer.prim, Prim::Pointer(CONSTANT | CONSTANT_32));
        if is_constant && (1..4).contains(&bytes) && self.pairing().is_some_and(|it| !it.is_after) {
            self.keep_inside(operand, start, bytes)?;
            (start, bytes) = (start & 0xffff_fffc, 4);
        }
        self.keep_inside(operand, start, bytes)
    }

    /// What `dereferenceable` says of a local: that an access to any of its bytes would be defined.
    pub(super) fn keep_extent(&mut self, local: usize, ty: &Type, facts: &Facts) -> Result<()> {
        let is_modelled =
            matches!(ty, Type::Scalar(Prim::Pointer(FLAT | GLOBAL | LOCAL..=CONSTANT_32))) && self.pairing().is_some();
        let Some((bytes @ 1.., may_be_null)) = facts.dereferenceable.filter(|_| is_modelled) else { return Ok(()) };
        let operand = Operand { ty: ty.clone(), value: Value::Local(local) };
        let (pointer, active, bytes) = (self.scalar(&operand)?, self.active, bytes.min(1 << 31));
        self.active = active & (self.bit(!may_be_null) | pointer.bits.ne(0));
        let last = Scalar::new(pointer.prim, pointer.bits + (bytes - 1));
        self.undefined_if(last.bits.lt(pointer.bits), "a `dereferenceable` object wraps");
        self.routes_from(&operand, pointer, bytes, 1)?;
        self.routes_from(&operand, last, 1, 1)?;
        self.active = active;
        Ok(())
    }

    fn keep_inside(&self, operand: &Operand, start: Int<'b>, bytes: u64) -> Result<()> {
        if self.pairing().is_none() || bytes == 0 {
            return Ok(());
        }
        let is_outside = self.is_outside(operand, start, bytes)?;
        self.undefined_if(is_outside, "an access is outside the object that its pointer is based on");
        Ok(())
    }

    /// The caller may access memory through a pointer that it gets back, unless that is null or no value.
    pub(super) fn keep_usable(&self, operand: &Operand, value: &[Scalar<'b>]) -> Result<()> {
        let (Some(pairing), true, &[pointer]) = (self.pairing(), is_pointer(&operand.ty), value) else { return Ok(()) };
        let is_outside = self.is_outside(operand, pointer.bits.word(0), 1)?;
        let is_null = pointer.bits.eq(0) | pointer.bits.eq(pointer.all_ones());
        let is_useless = is_null | pointer.poison | pointer.free.ne(0);
        let is_stray =
            if pairing.is_after { is_outside & !is_useless } else { is_outside | is_useless & self.is_wide() };
        self.undefined_if(
            is_stray & self.hole(Input::Kind).bit(RESULT_IS_USED),
            "a caller accesses the result outside the object that it is based on",
        );
        Ok(())
    }

    fn is_wide(&self) -> Bit<'b> {
        let kind = self.hole(Input::Kind) & 7;
        kind.eq(PAST_END) | kind.eq(BEFORE_START)
    }

    fn is_outside(&self, operand: &Operand, start: Int<'b>, bytes: u64) -> Result<Bit<'b>> {
        let first = self.hole_edge() - (self.hole(Input::Kind) & 7).eq(BEFORE_START).select(WIDE, 0);
        let rivals = self.rival_bases(operand)?;
        let bases = self.bases(operand)?.into_iter().filter(|it| it.number != VARIABLE).map(|base| {
            let is_nearer = |rival: &Int<'b>| base.start.map(|own| (start - *rival).abs().lt((start - own).abs()));
            Base { lanes: rivals.iter().filter_map(is_nearer).fold(base.lanes, |lanes, it| lanes & !it), ..base }
        });
        Ok(self.is_wide() & self.meets(bases, (start, bytes), (first, WIDE)))
    }

    /// A pointer that BEFORE makes of an integer is based on every pointer that went into that, and may reach the object
    /// of any. These are their low words, of which the nearest is taken to be the one that is meant.
    fn rival_bases(&self, pointer: &Operand) -> Result<Vec<Int<'b>>> {
        let is_before = self.pairing().is_some_and(|it| !it.is_after);
        let sources = is_before.then(|| self.body.sources_of_integer(pointer)).flatten().filter(|it| it.len() > 1);
        sources.into_iter().flatten().map(|it| Ok(self.scalar(it)?.bits.word(0))).collect()
    }

    pub(super) fn keep_writable(&self, pointer: &Operand, routes: &[Route<'b>], bytes: u64) -> Result<()> {
        self.undefined_if(self.is_dead(routes), "it writes an `alloca` outside its lifetime");
        self.undefined_if(self.is_lent(pointer, 0, bytes)?, "it writes what another thread may be using");
        Ok(())
    }

    pub(super) fn keep_copyable(&self, pointer: &Operand, routes: &[Route<'b>], bytes: u64) -> Result<()> {
        self.doubt_if(self.is_dead(routes), "it copies an `alloca` outside its lifetime");
        if self.pairing().is_some_and(|it| !it.is_after) {
            self.undefined_if(self.is_lent(pointer, 0, bytes)?, "it copies what another thread may be writing");
        }
        Ok(())
    }

    /// A load that races gives nothing that can be used.
    pub(super) fn unless_given_away(
        &self,
        pointer: &Operand,
        ty: &Type,
        value: Vec<Scalar<'b>>,
    ) -> Result<Vec<Scalar<'b>>> {
        let stride = ty.prim().filter(|prim| prim.bits() % 8 == 0).map(|prim| u64::from(prim.bits() / 8));
        let element = |(n, element): (u64, Scalar<'b>)| {
            let (offset, bytes) = stride.map_or((0, ty.stored_size()), |stride| (n * stride, stride));
            Ok(element.poison_if(self.is_lent(pointer, offset, bytes)?))
        };
        (0..).zip(value).map(element).collect()
    }

    fn is_lent(&self, pointer: &Operand, offset: u64, bytes: u64) -> Result<Bit<'b>> {
        let is_constant = matches!(pointer.ty.prim(), Some(Prim::Pointer(CONSTANT | CONSTANT_32)));
        let is_exempt = is_constant || self.current().has(Flags::INVARIANT) || self.current().orders() || bytes == 0;
        if is_exempt || !self.pairing().is_some_and(|it| it.compares_order) {
            return Ok(self.bit(false));
        }
        let [release, acquire] = [Input::Release, Input::Acquire].map(|input| {
            let word = self.hole(input);
            (word & 6).eq(6).select(word >> 3, word & 1)
        });
        let is_due =
            self.variables.get(Variable::Releases).ge(release) & self.variables.get(Variable::Acquires).le(acquire);
        let bases = self.bases(pointer)?.into_iter().filter(|it| it.is_shared);
        let access = (self.scalar(pointer)?.bits.word(0) + offset, bytes);
        let kind = self.hole(Input::Kind) & 7;
        Ok((kind.eq(LENT) | kind.eq(ALSO_LENT)) & is_due & self.meets(bases, access, (self.hole_edge(), 1)))
    }

    fn hole(&self, input: Input) -> Int<'b> {
        self.builder.read(Oracle::Gate.register(Oracle::HOLE, input as usize, false))
    }

    /// Any offset, but mostly a small one.
    fn hole_edge(&self) -> Int<'b> {
        let word = self.hole(Input::Edge);
        let (kind, small) = (self.hole(Input::Kind), ((word << 26).signed() >> 26).unsigned());
        kind.bit(3).select(kind.bit(4).select(word, small), kind.bit(4).select((word & 3) << 2, 0))
    }

    /// Whether an access meets the hole. Each is a start and a length, and the hole's counts from the base.
    fn meets(&self, bases: impl Iterator<Item = Base<'b>>, access: (Int<'b>, u64), hole: (Int<'b>, u64)) -> Bit<'b> {
        let count = self.parameter_number(self.config.function.parameters.len());
        let chosen = self.hole(Input::Base) & (count.next_power_of_two() as u64 - 1);
        bases.fold(self.bit(false), |any, base| {
            let overlaps = |start| (access.0 - start + (access.1 - 1) - hole.0).lt(hole.1 + access.1 - 1);
            any | base.lanes & chosen.eq(base.number as u64) & base.start.map_or(self.bit(true), overlaps)
        })
    }

    fn parameter_number(&self, index: usize) -> usize {
        VARIABLE + 1 + self.config.function.parameters[..index].iter().filter(|it| is_unbounded(it)).count()
    }

    fn bases(&self, pointer: &Operand) -> Result<Vec<Base<'b>>> {
        let (mut bases, mut frontier, mut steps) = (Vec::new(), vec![(pointer, self.bit(true))], 0);
        let is_after = self.pairing().is_some_and(|it| it.is_after);
        while let Some((pointer, lanes)) = frontier.pop() {
            steps += 1;
            let pointer = self.body.original(pointer);
            match self.body.definition(pointer).filter(|_| steps < MAX_STEPS).map(|it| (&it.opcode, &it.operands[..])) {
                Some((Opcode::Address(_) | Opcode::Cast("addrspacecast"), [from, ..])) => frontier.push((from, lanes)),
                Some((Opcode::Select, [condition, a, b])) => {
                    let is_first = self.scalar(condition)?.bits.ne(0);
                    frontier.extend([(a, lanes & is_first), (b, lanes & !is_first)]);
                }
                Some((Opcode::Load, _)) if self.loads_only_given_pointers() => {
                    let start = Some(self.scalar(pointer)?.bits.word(0));
                    bases.push(Base { number: LOADED, start, lanes, is_shared: true });
                }
                Some((Opcode::Cast("inttoptr"), _))
                    if is_after
                        && let Some(&[only]) = self.body.sources_of_integer(pointer).as_deref()
                        && is_pointer(&only.ty) =>
                {
                    frontier.push((only, lanes))
                }
                Some((Opcode::Phi(_), _))
                    if let Some(local) = self.body.definition(pointer).and_then(|it| self.mixing_phi(it)) =>
                {
                    let [number, start] =
                        PROVENANCE.map(|part| self.variables.get(Variable::Part(Holder::Local(local), 0, part)));
                    let parameters =
                        self.config.function.parameters.iter().enumerate().filter(|(_, it)| is_unbounded(it));
                    let candidates = parameters
                        .map(|(index, it)| (self.parameter_number(index), !it.facts.flags.has(Flags::NOALIAS)));
                    bases.extend(candidates.chain([(LOADED, true)]).map(|(own, is_shared)| Base {
                        number: own,
                        start: Some(start),
                        lanes: lanes & number.eq(own as u64 + 1),
                        is_shared,
                    }));
                }
                None if pointer.constant().is_some() => {
                    bases.push(Base { number: LOADED, start: Some(self.word(0)), lanes, is_shared: true });
                }
                _ => bases.extend(self.bases_of_roots(&self.body.roots(pointer), lanes)),
            }
        }
        Ok(bases)
    }

    /// Whether only a run can tell which object a pointer is based on.
    fn mixes_objects(&self, pointer: &Operand) -> bool {
        let roots = if is_pointer(&pointer.ty) { self.body.roots(pointer) } else { BTreeSet::new() };
        roots.len() > 1 || roots.contains(&Root::Unknown)
    }

    /// In each lane, one more than the number of a pointer's base or else zero, and that base's low word.
    fn provenance(&self, pointer: &Operand) -> Result<[Int<'b>; 2]> {
        let mut known = [self.word(0); 2];
        for Base { number, start, lanes, .. } in self.bases(pointer)? {
            let Some(start) = start.filter(|_| number != VARIABLE) else { continue };
            known = [lanes.select(number as u64 + 1, known[0]), lanes.select(start, known[1])];
        }
        Ok(known)
    }

    /// Passes on what one of AFTER's phis is based on, along with its value.
    pub(super) fn pass_provenance(&self, phi: &Instruction, incoming: &Operand, lanes: Bit<'b>) -> Result<()> {
        if let Some(local) = self.mixing_phi(phi) {
            let words = PROVENANCE.into_iter().zip(self.provenance(incoming)?);
            words.for_each(|(part, it)| {
                self.variables.set_where(lanes, Variable::Part(Holder::Incoming(local), 0, part), it)
            });
        }
        Ok(())
    }

    pub(super) fn take_provenance(&self, phi: &Instruction) {
        let Some(local) = self.mixing_phi(phi) else { return };
        for part in PROVENANCE {
            let incoming = self.variables.get(Variable::Part(Holder::Incoming(local), 0, part));
            self.variables.set_where(self.active, Variable::Part(Holder::Local(local), 0, part), incoming);
        }
    }

    fn mixing_phi(&self, phi: &Instruction) -> Option<usize> {
        let is_mixing =
            |&local: &usize| self.mixes_objects(&Operand { ty: phi.ty.clone(), value: Value::Local(local) });
        phi.result.filter(|_| self.pairing().is_some_and(|it| it.is_after) && phi.operands.len() > 1).filter(is_mixing)
    }

    fn loads_only_given_pointers(&self) -> bool {
        let mut stores =
            self.body.instructions.iter().filter(|it| it.opcode != Opcode::Load && !it.addresses().is_empty());
        !stores
            .any(|it| it.operands[1..].iter().flat_map(|it| it.ty.elements()).any(|it| matches!(it, Prim::Pointer(_))))
    }

    fn bases_of_roots(&self, roots: &BTreeSet<Root>, lanes: Bit<'b>) -> Vec<Base<'b>> {
        let is_unknown = roots.contains(&Root::Unknown);
        if (is_unknown || roots.len() > 1) && self.pairing().is_some_and(|it| it.is_after) {
            return Vec::new();
        }
        let parameters = self.config.function.parameters.iter().enumerate();
        let possible = parameters
            .filter(|&(index, it)| is_unbounded(it) && (is_unknown || roots.contains(&Root::Parameter(index))));
        let of_parameters = possible.map(|(index, it)| Base {
            number: self.parameter_number(index),
            start: Some(self.variables.load(Holder::Local(index), &it.ty.elements())[0].bits.word(0)),
            lanes,
            is_shared: !it.facts.flags.has(Flags::NOALIAS),
        });
        let of_variables = roots.iter().filter_map(|root| {
            let Root::Global(name) = root else { return None };
            let start = Some(self.word(self.config.objects.places.get(root)?.0 as u32));
            Some(Base { number: VARIABLE, start, lanes, is_shared: self.config.module.globals[name].bytes.is_none() })
        });
        let anywhere = [LOADED, VARIABLE].map(|number| Base { number, start: None, lanes, is_shared: true });
        of_parameters.chain(of_variables).chain(anywhere.into_iter().filter(|_| is_unknown)).collect()
    }
}
