//! Taking a function's arguments from registers and memory, and leaving its result there.

use std::collections::BTreeMap;

use waveproof_sim::asm::Module;
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Feature;
use waveproof_sim::uop::{Ending, Float, Format, Id, Int, Mode, Space};

use super::instruction::prims;
use super::memory::Route;
use super::value::{Scalar, sign_extended};
use super::variables::{Holder, Variable};
use super::{Lifter, NONDET_REASON, Result, undef_bits_register};
use crate::abi::{Form, Passing, Piece, Place};
use crate::address_space::PRIVATE;
use crate::{CallingConvention, Flags, Parameter, Prim, Type};

/// The word of [`Holder::Entry`] after the work-item's three ids.
const WAS_ACTIVE: usize = 3;

impl<'b> Lifter<'b> {
    /// Sets the active lanes and the arguments.
    pub(super) fn enter(&mut self) -> Result<()> {
        let exec = match &self.config.descriptor {
            Some(_) => self.launch()?,
            None => Int::from_words(self.builder, [Reg::ExecLo, Reg::ExecHi].map(|reg| self.input(reg).id()))
                .resize(self.wave().mask_words()),
        };
        self.active = exec.lane_bit();
        if self.config.descriptor.is_none() && self.config.function.group_sizes()[1] == 1 {
            self.undefined_if(exec.count_ones().gt(1), "several lanes are active in a group of one work-item");
        }
        self.variables.set(Variable::Part(Holder::Entry, 0, WAS_ACTIVE), self.active.int());
        let parameters = self.config.function.parameters.iter().zip(&self.config.interface.arguments);
        self.keep_entry_promises();
        for (local, (parameter, passing)) in parameters.enumerate() {
            if self.users[local].is_empty() && (self.pairing().is_none() || parameter.attributes.is_empty()) {
                continue;
            }
            let value =
                self.constrained(self.open_argument(local, self.argument(parameter, passing)?), &parameter.facts)?;
            self.keep_pointer_promises(&value, &parameter.attributes);
            if let (true, [pointer]) = (parameter.attributes.contains_key("sret"), &value[..])
                && pointer.prim == Prim::Pointer(PRIVATE)
            {
                self.require_stack_object(pointer.bits);
            }
            self.declare_dereferenceable(&value, parameter.facts.dereferenceable);
            self.check_lds_argument(&value);
            self.variables.store(Holder::Local(local), &value, None);
            self.values.get_mut().insert(local, value);
            self.keep_extent(local, &parameter.ty, &parameter.facts)?;
        }
        Ok(())
    }

    fn require_stack_object(&self, address: Int<'b>) {
        let bits = self.config.abi.scratch_address_bits();
        self.undefined_if((address >> u64::from(bits)).ne(0), "the result's address is beyond any stack");
        self.undefined_if(
            self.bit(self.is_called()) & address.ge(self.frame()),
            "the result's address is in no caller's frame",
        );
    }

    pub(super) fn entry_word(&self, index: usize) -> Int<'b> {
        self.variables.get(Variable::Part(Holder::Entry, 0, index))
    }

    /// Does what the hardware does for a kernel that asks for every id, and returns exec.
    fn launch(&self) -> Result<Int<'b>> {
        let describe = |module: &mut Module| {
            let mut descriptor = self.config.descriptor.clone().unwrap_or_default();
            descriptor.fields = [
                ("system_vgpr_workitem_id", 2),
                ("user_sgpr_dispatch_ptr", self.body.calls("amdgcn.dispatch.ptr").into()),
            ]
            .map(|(name, value)| (name.to_owned(), value))
            .into();
            descriptor.arguments = descriptor.arguments.filter(|_| self.body.calls("amdgcn.implicitarg.ptr"));
            module.functions[0].descriptor = Some(descriptor);
        };
        let written = self.execute_edited("s_endpgm", describe, &[], self.bit(true))?;
        for axis in 0..3 {
            let id = match self.config.abi.target.has(Feature::PackedWorkItemIds) {
                true => written.get(Reg::V(0), 1).field(10 * u32::from(axis), 10),
                false => written.get(Reg::V(axis), 1),
            };
            self.variables.set(Variable::Part(Holder::Entry, 0, axis.into()), id);
        }
        Ok(written.get(Reg::ExecLo, self.wave().mask_words()))
    }

    fn argument(&self, parameter: &Parameter, passing: &Passing) -> Result<Vec<Scalar<'b>>> {
        let mut value: Vec<_> =
            prims(&parameter.ty)?.into_iter().map(|prim| Scalar::constant(self.builder, prim, 0)).collect();
        let pointer = |address| Ok(value.iter().map(|it| Scalar::new(it.prim, address)).collect());
        match *passing {
            Passing::OnStack(offset) => pointer(self.frame() + u64::from(offset)),
            Passing::Kernarg(offset) => {
                let address = self.driver().kernarg() + u64::from(offset);
                match parameter.facts.pointee {
                    Some(_) => pointer(address),
                    None => self.load(&[Route { space: Space::Global, address, lanes: self.active }], &parameter.ty),
                }
            }
            Passing::Pieces(ref pieces) => {
                let leaves = parameter.ty.leaves();
                let is_lone_bit: Vec<bool> = leaves
                    .iter()
                    .flat_map(|(_, leaf)| leaf.elements().into_iter().map(|_| **leaf == Type::Scalar(Prim::BOOL)))
                    .collect();
                for piece in pieces {
                    let (element, word) =
                        (&mut value[piece.element], self.read_piece(piece, is_lone_bit[piece.element]));
                    let placed = |part: Int<'b>| part.resize(piece.prim.words()) << (32 * piece.word as u64);
                    (element.bits, element.free) = (element.bits | placed(word.bits), element.free | placed(word.free));
                    element.poison = element.poison | word.poison;
                }
                // The compiler takes an `inreg` argument to be uniform even if it arrives in a VGPR or on the stack.
                let is_per_lane = |piece: &Piece| !matches!(piece.place, Place::Reg(Reg::S(_)));
                if parameter.facts.flags.has(Flags::INREG) && pieces.iter().any(is_per_lane) {
                    value.iter().for_each(|&element| self.doubt_divergence(element));
                }
                Ok(value)
            }
        }
    }

    fn read_piece(&self, piece: &Piece, is_lone_bit: bool) -> Scalar<'b> {
        let word = match piece.place {
            Place::Reg(reg) => self.input(reg),
            Place::Stack(offset) => {
                self.load_word(
                    Route { space: Space::Scratch, address: self.frame() + u64::from(offset), lanes: self.active },
                    4,
                )
                .bits
            }
        };
        let own = Scalar::new(
            Prim::Int(piece.width()),
            match piece.form {
                Form::Bits { shift } => word >> u64::from(shift),
                Form::Extended { .. } => word,
                Form::Widened if piece.prim == Prim::BFloat => word >> 16,
                Form::Widened => self.exactly_as(word, Format::F32).convert(Format::F16).bits(),
            },
        );
        if !matches!(piece.form, Form::Bits { .. }) {
            // Only C widens an argument past a 16-bit register, where there are any.
            let is_short = (2..16).contains(&piece.prim.bits())
                && self.config.function.convention != CallingConvention::C
                && self.config.abi.target.has(Feature::Insts16Bit);
            self.undefined_if(
                ((word ^ self.place_piece(piece, own).bits) & if is_short { 0xffff } else { 0xffff_ffff }).ne(0),
                "an argument is not extended as the calling convention says",
            );
        }
        // On `amdgpu_gfx`'s stack an i1 is as it was stored, with the rest of its byte clear.
        let is_stored = self.config.function.convention == CallingConvention::Graphics
            && matches!(piece.place, Place::Stack(_))
            && is_lone_bit;
        self.loose_if_widened(piece, own).poison_if(self.bit(is_stored) & (word & 0xfe).ne(0))
    }

    fn exactly_as(&self, bits: Int<'b>, format: Format) -> Float<'b> {
        Float::new(bits, format, Mode(self.word(0xf0)))
    }

    /// The way through an f32 may quiet a NaN.
    fn loose_if_widened(&self, piece: &Piece, own: Scalar<'b>) -> Scalar<'b> {
        let Some(float) = self.view(Scalar { prim: piece.prim, ..own }).ok().filter(|_| piece.form == Form::Widened)
        else {
            return own;
        };
        let quiet = float.format().quiet_bit() >> (float.format().bits() - 16);
        own.with_free(own.free | float.is_signalling().select(quiet, 0))
    }

    /// The word that holds a piece, whose own bits are `own`. A widened half's free bits stay those of the half.
    fn place_piece(&self, piece: &Piece, own: Scalar<'b>) -> Scalar<'b> {
        match piece.form {
            Form::Bits { shift } => own.rearranged(Prim::WORD, |bits| bits << u64::from(shift)),
            Form::Extended { signed } => {
                let extended =
                    own.rearranged(Prim::WORD, |bits| if signed { sign_extended(bits, piece.width()) } else { bits });
                extended.settled()
            }
            Form::Widened if piece.prim == Prim::BFloat => own.rearranged(Prim::WORD, |bits| bits << 16),
            Form::Widened => {
                Scalar::new(Prim::WORD, self.exactly_as(own.bits, Format::F16).convert(Format::F32).bits())
                    .with_free(own.free)
            }
        }
    }

    /// The last block's writes, and how it ends.
    pub(super) fn leave(&mut self) -> Result<(Vec<(Reg, Id)>, Ending)> {
        let (function, interface) = (self.config.function, &self.config.interface);
        self.active = self.entry_word(WAS_ACTIVE).ne(0);
        let result = self.variables.load(Holder::Result, &prims(&function.result.ty)?);
        if let Some(pointer) = interface.result_pointer {
            let address = self.input(pointer);
            self.require_stack_object(address);
            if self.pairing().is_some() {
                self.note_stored(&result, true);
            }
            self.undefined_if(
                (address & (function.result.ty.align() - 1)).ne(0),
                "the result's address is not aligned",
            );
            self.store(&[Route { space: Space::Scratch, address, lanes: self.active }], &function.result.ty, &result);
        }
        let mut words: BTreeMap<Reg, (Int, Int)> = BTreeMap::new();
        for piece in &interface.result {
            let Place::Reg(reg) = piece.place else { continue };
            let element = result[piece.element];
            let own = element.rearranged(Prim::Int(piece.width()), |bits| bits.word(piece.word));
            // An extension of poison is poison in all its bits.
            let own = if matches!(piece.form, Form::Extended { .. }) {
                own
            } else {
                self.loose_if_widened(piece, own).settled()
            };
            let (word, (bits, free)) =
                (self.place_piece(piece, own), words.entry(reg).or_insert((self.word(0), self.word(0))));
            (*bits, *free) = (*bits | word.bits, *free | word.free);
        }
        let mut writes = Vec::new();
        for (reg, (bits, free)) in words {
            if reg.is_vector() {
                writes.extend([(reg, self.active.select(bits, self.input(reg))), (undef_bits_register(reg), free)]);
            } else {
                self.doubt_divergence(Scalar::new(Prim::WORD, bits));
                writes.extend([(reg, self.first_lane(bits)), (undef_bits_register(reg), self.first_lane(free))]);
            }
        }
        for &shadow in &interface.shadows {
            let regs = [shadow.register(), undef_bits_register(shadow.register())];
            writes.extend(regs.into_iter().zip(self.shadow(shadow, &result)));
        }
        let doubt = self.variables.get(Variable::Doubt);
        writes.push((NONDET_REASON, doubt.read_lane(doubt.ne(0).ballot(self.wave()).trailing_zeros())));
        let ending = match function.convention {
            CallingConvention::C | CallingConvention::Graphics => {
                writes.extend([(Reg::PcLo, self.input(Reg::S(30))), (Reg::PcHi, self.input(Reg::S(31)))]);
                Ending::Returned
            }
            _ if function.result.ty == Type::Void => Ending::Terminated,
            _ => Ending::RanOffEnd,
        };
        Ok((writes.into_iter().map(|(reg, value)| (reg, value.id())).collect(), ending))
    }
}
