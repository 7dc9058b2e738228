//! The `llvm.amdgcn` intrinsics that stay within a lane.

use waveproof_sim::layout;
use waveproof_sim::reg::{Dispatch, Reg};
use waveproof_sim::target::Feature;
use waveproof_sim::uop::{Event, Function, Int, Op};

use super::value::{Scalar, alike, exactly, regroup};
use super::{ILL_TYPED, Lifter, OpenChoices, Result};
use crate::abi::implicit_pointer;
use crate::{CallingConvention, Instruction, Prim};

/// The intrinsics that are one instruction, with their operands in its order. `*` is the first operand's float type.
/// A last part that looks like a type, as in `mul.i24`, is no part of the name here.
const INSTRUCTIONS: [(&str, &str); 42] = [
    ("ubfe", "v_bfe_u32"),
    ("sbfe", "v_bfe_i32"),
    ("perm", "v_perm_b32"),
    ("alignbyte", "v_alignbyte_b32"),
    ("lerp", "v_lerp_u8"),
    ("sffbh", "v_ffbh_i32"),
    ("mul", "v_mul_i32_i24"),
    ("mul.u24", "v_mul_u32_u24"),
    ("mulhi", "v_mul_hi_i32_i24"),
    ("mulhi.u24", "v_mul_hi_u32_u24"),
    ("sad.u8", "v_sad_u8"),
    ("sad.hi.u8", "v_sad_hi_u8"),
    ("sad.u16", "v_sad_u16"),
    ("msad.u8", "v_msad_u8"),
    ("mbcnt.lo", "v_mbcnt_lo_u32_b32"),
    ("mbcnt.hi", "v_mbcnt_hi_u32_b32"),
    ("rcp", "v_rcp_*"),
    ("rsq", "v_rsq_*"),
    ("sqrt", "v_sqrt_*"),
    ("exp2", "v_exp_*"),
    ("log", "v_log_*"),
    ("sin", "v_sin_*"),
    ("cos", "v_cos_*"),
    ("fract", "v_fract_*"),
    ("frexp.mant", "v_frexp_mant_*"),
    ("frexp.exp", "v_frexp_exp_i32_*"),
    ("fmed3", "v_med3_*"),
    ("fmul.legacy", "v_mul_legacy_f32"),
    ("fma.legacy", "v_fma_legacy_f32"),
    ("rcp.legacy", "v_rcp_legacy_f32"),
    ("div.fixup", "v_div_fixup_*"),
    ("trig.preop", "v_trig_preop_f64"),
    ("cubeid", "v_cubeid_f32"),
    ("cubema", "v_cubema_f32"),
    ("cubesc", "v_cubesc_f32"),
    ("cubetc", "v_cubetc_f32"),
    ("cvt.pkrtz", "v_cvt_pkrtz_f16_f32"),
    ("cvt.pknorm", "v_cvt_pknorm_i16_f32"),
    ("cvt.pknorm.u16", "v_cvt_pknorm_u16_f32"),
    ("cvt.pk", "v_cvt_pk_i16_i32"),
    ("cvt.pk.u16", "v_cvt_pk_u16_u32"),
    ("cvt.pk.u8", "v_cvt_pk_u8_f32"),
];

/// Each takes `clamp` as a fourth operand.
const DOT_PRODUCTS: [(&str, &str); 6] = [
    ("sdot2", "v_dot2_i32_i16"),
    ("udot2", "v_dot2_u32_u16"),
    ("sdot4", "v_dot4_i32_i8"),
    ("udot4", "v_dot4_u32_u8"),
    ("sdot8", "v_dot8_i32_i4"),
    ("udot8", "v_dot8_u32_u4"),
];

/// Operand `n` of a borrowed instruction, the destination being 0, as text.
fn register(n: usize, words: usize) -> String {
    if words == 1 { format!("v{}", 2 * n) } else { format!("v[{}:{}]", 2 * n, 2 * n + 1) }
}

/// The value of an operand that must be a constant.
pub fn immediate(call: &Instruction, index: usize) -> Result<u32> {
    call.operands.get(index).and_then(|operand| operand.constant()).map(|value| value as u32).ok_or(ILL_TYPED.into())
}

impl<'b> Lifter<'b> {
    pub(super) fn amdgcn_intrinsic(&self, full_name: &str, call: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let name = &full_name["amdgcn.".len()..];
        let find = |table: &[(&str, &'static str)]| {
            table.iter().find(|(known, _)| *known == name).map(|&(_, mnemonic)| mnemonic)
        };
        let prim = call.ty.prim().unwrap_or(Prim::BOOL);
        let (all, flags) = (call.operands.len(), call.facts.flags);
        let constant = |value: u64| Ok(vec![Scalar::constant(self.builder, prim, value.into())]);
        let in_kernarg = |offset: u64| Ok(vec![Scalar::new(prim, self.driver().kernarg() + offset)]);
        let is_kernel = self.config.function.convention == CallingConvention::Kernel;
        let disowned = format!("amdgpu-no-{}", name.replace('.', "-"));
        // A kernel always gets the ids of the first axis, so that LLVM gives it their attributes even if it uses them.
        let is_disowned =
            self.config.function.attribute(&disowned).is_some() && !(is_kernel && name.ends_with(".id.x"));
        self.undefined_if(self.bit(is_disowned), "it uses an input that its attributes say it does not");
        if matches!(name, "is.shared" | "is.private") {
            self.require_apertures();
        }
        match name {
            "ubfe" | "sbfe" | "mul" | "mul.u24" if prim != Prim::WORD => {
                Err(super::intrinsic::not_modelled(&format!("{full_name}.i64")))
            }
            "rcp"
                if let [operand] = &call.operands[..]
                    && let value = self.scalar(operand)?
                    && value.bits.constant().is_some()
                    && !self.is_captured(self.view(value)?) =>
            {
                let reciprocal = self.hardware(Function::Reciprocal, self.float(value, flags)?);
                Ok(vec![self.float_result(prim, reciprocal, &[value], flags)?])
            }
            _ if let Some(mnemonic) = find(&INSTRUCTIONS) => self.borrow(mnemonic, "", call, all),
            _ if let Some(mnemonic) = find(&DOT_PRODUCTS) => {
                // Since gfx11 one instruction does for both signs, and `neg_lo` says which operands are signed.
                let has_signs =
                    matches!(name, "sdot4" | "sdot8") && self.config.abi.target.has_mnemonic("v_dot4_i32_iu8");
                let modifiers = [(has_signs, "neg_lo:[1,1,0] "), (immediate(call, 3)? == 1, "clamp")];
                self.borrow(mnemonic, &modifiers.map(|(is_on, text)| if is_on { text } else { "" }).concat(), call, 3)
            }
            "bitop3" => self.borrow("v_bitop3_b32", &format!("bitop3:{}", immediate(call, 3)? & 0xff), call, 3),
            "class" => self.elementwise(&call.operands, |operands| {
                let [value, mask] = exactly(operands)?;
                let bit =
                    |n: u32| Ok::<_, String>(self.is_in_classes(value, 1 << n)? & self.exact(mask).bit(u64::from(n)));
                self.doubt_class(value)?;
                Ok(Scalar::from_bit((0..10).try_fold(self.bit(false), |any, n| bit(n).map(|bit| any | bit))?)
                    .tainted_by(operands))
            }),
            "div.fmas" => self.elementwise(&call.operands, |operands| {
                let ([a, b, c, scales], words) = (exactly(operands)?, prim.words());
                let mut inputs = vec![(Reg::VccLo, self.exact(scales).ne(0).ballot(self.wave()))];
                for (source, n) in alike::<3>(&[a, b, c])?.into_iter().zip([2, 4, 6]) {
                    inputs.push((Reg::V(n), self.float(source, flags).map(|_| source.bits)?));
                }
                let code =
                    format!("v_div_fmas_f{} {}", prim.bits(), [0, 1, 2, 3].map(|n| register(n, words)).join(", "));
                let result = Scalar::new(prim, self.execute(&code, &inputs, self.bit(true))?.get(Reg::V(0), words));
                self.float_result(prim, self.view(result)?, operands, flags)
            }),
            "wavefrontsize" => constant(self.wave().lanes() as u64),
            "kernarg.segment.ptr" if is_kernel && !self.config.function.has_argument_segment() => constant(0),
            "kernarg.segment.ptr" if is_kernel => in_kernarg(0),
            "implicitarg.ptr" if is_kernel && self.has_hidden_arguments() => {
                in_kernarg(self.config.interface.kernarg_size.next_multiple_of(8).into())
            }
            "dispatch.id" if is_kernel => {
                let [low, high] = [0, 1].map(|word| self.input(Reg::Dispatch(Dispatch::Id(word))));
                Ok(vec![Scalar::new(prim, low.join(high))])
            }
            "dispatch.ptr" if is_kernel => constant(layout::DISPATCH_PACKET),
            _ if let Some(first) = implicit_pointer(self.config.function, full_name) => {
                let pointer = vec![Scalar::new(prim, self.input(Reg::S(first)).join(self.input(Reg::S(first + 1))))];
                self.declare_dereferenceable(&pointer, Some((if name == "dispatch.ptr" { 64 } else { 256 }, false)));
                Ok(pointer)
            }
            "is.shared" | "is.private" => self.elementwise(&call.operands, |operands| {
                let [pointer] = exactly(operands)?;
                let [shared, private] = self.driver().in_apertures(self.exact(pointer).word(1));
                Ok(Scalar::from_bit(if name == "is.shared" { shared } else { private }).poison_if(pointer.poison))
            }),
            "exp" => self.export(call),
            // LLVM ignores what follows an overloaded name, and tests write `.u8` there.
            _ if name.starts_with("s.buffer.load") => self.scalar_buffer_load(call),
            _ if let Some(id) = self.id(name) => Ok(vec![Scalar::new(Prim::WORD, id)]),
            _ => self.cross_lane(name, call),
        }
    }

    /// Before gfx9 they come from the hidden arguments or, in code objects before version 5, from the queue.
    pub(super) fn require_apertures(&self) {
        let disowns = |attribute| self.config.function.attribute(attribute).is_some();
        let is_missing = match self.config.module.code_object_version {
            Some(..500) => disowns("amdgpu-no-queue-ptr"),
            Some(_) => disowns("amdgpu-no-implicitarg-ptr"),
            None => disowns("amdgpu-no-queue-ptr") && disowns("amdgpu-no-implicitarg-ptr"),
        };
        let has_registers = self.config.abi.target.has(Feature::ApertureRegs);
        self.undefined_if(
            self.bit(is_missing && !has_registers),
            "it needs the apertures, from an input that its attributes say it does not use",
        );
    }

    fn has_hidden_arguments(&self) -> bool {
        let mut arguments = self.config.descriptor.iter().flat_map(|descriptor| descriptor.arguments.iter().flatten());
        arguments.any(|argument| argument.kind.starts_with("hidden_"))
    }

    /// `workitem.id.x` and its kind.
    fn id(&self, name: &str) -> Option<Int<'b>> {
        let (kind, axis) = name.rsplit_once(".id.")?;
        let axis = ["x", "y", "z"].iter().position(|&it| it == axis)?;
        let has_own_sgprs = self.config.abi.target.has(Feature::ArchitectedSgprs)
            || self.config.function.has_feature("+architected-sgprs");
        match (kind, self.config.function.convention) {
            ("workitem", CallingConvention::Kernel) => Some(self.entry_word(axis)),
            ("workgroup", CallingConvention::Kernel) => Some(self.input(Reg::Dispatch(Dispatch::Group(axis as u8)))),
            ("workitem", CallingConvention::C) => {
                let id = self.input(Reg::V(31)).field(10 * axis as u32, 10);
                let function = self.config.function;
                let limit = function.required_group_size.map(|sizes| sizes[axis]).or(function.max_group_size());
                self.undefined_if(id.ge(limit.unwrap_or(1024) as u64), "a work-item's id is outside its group");
                Some(id)
            }
            ("workgroup", CallingConvention::C) if !has_own_sgprs => Some(self.input(Reg::S(12 + axis as u8))),
            ("workgroup", CallingConvention::C) if axis == 0 => Some(self.input(Reg::Ttmp(9))),
            ("workgroup", CallingConvention::C) => Some(self.input(Reg::Ttmp(7)).half(axis as u32 - 1)),
            _ => None,
        }
    }

    /// The result of an instruction on the first `count` operands of a call.
    fn borrow(&self, mnemonic: &str, modifiers: &str, call: &Instruction, count: usize) -> Result<Vec<Scalar<'b>>> {
        let (prim, flags) = (call.ty.prim().ok_or(ILL_TYPED)?, call.facts.flags);
        let words = call.ty.stored_size().div_ceil(4) as usize;
        let (mut sources, mut inputs, mut names) = (Vec::new(), Vec::new(), vec![register(0, words)]);
        for (operand, n) in call.operands.iter().take(count.min(3)).zip(1..) {
            let source = match self.operand(operand)?[..] {
                [only] => only,
                ref elements => regroup(self.builder, elements, Prim::WORD, 1)[0],
            };
            let bits = if source.prim.is_float() {
                self.float(source, flags).map(|_| source.bits)?
            } else {
                self.exact(source)
            };
            names.push(register(n, bits.len()));
            inputs.push((Reg::V(2 * n as u8), bits));
            sources.push(source);
        }
        let first = sources.first().filter(|_| words <= 2).ok_or(ILL_TYPED)?;
        if call.calls("amdgcn.fmed3") {
            self.doubt_if(
                sources
                    .iter()
                    .try_fold(self.bit(false), |any, &it| self.view(it).map(|it| any | it.is_nan() | it.is_zero()))?,
                "`llvm.amdgcn.fmed3` of a NaN or a zero allows several results",
            );
        }
        let mnemonic = mnemonic
            .replace("i32_*", if first.width() == 16 { "i16_*" } else { "i32_*" })
            .replace('*', &format!("f{}", first.width()));
        let written = self.execute(&format!("{mnemonic} {} {modifiers}", names.join(", ")), &inputs, self.bit(true))?;
        let whole = Scalar::new(Prim::Int(32 * words as u32), written.get(Reg::V(0), words));
        let finish = |element: Scalar<'b>| match prim.is_float() {
            true => self.float_result(prim, self.view(element)?, &sources, flags),
            false => self.given(element, &sources, flags),
        };
        let mut elements = regroup(self.builder, &[whole], prim, call.ty.element_count() as usize)
            .into_iter()
            .map(finish)
            .collect::<Result<Vec<_>>>()?;
        // LLVM folds a width modulo 32, as the vector instruction has it, and GlobalISel may pick the scalar one.
        if let (true, [result], &[value, offset, width]) =
            (call.calls("amdgcn.ubfe") || call.calls("amdgcn.sbfe"), &mut elements[..], &sources[..])
        {
            let is_uniform = sources.iter().all(|it| self.builder.graph()[it.bits.id()].uniform);
            let is_wide = self.bit(is_uniform) & (width.bits & 0x60).ne(0);
            if is_wide.constant() != Some(false) {
                self.open_choices.update(|open| OpenChoices { field_widths: true, ..open });
            }
            if self.config.choices.has_scalar_fields {
                let rest = value.bits.with_sign(call.calls("amdgcn.sbfe")) >> (offset.bits & 31);
                result.bits = is_wide.select(rest.unsigned(), result.bits);
            }
        }
        // Each half of a packed conversion is poison only with its own operand.
        if let ([low, high], &[first, second]) = (&mut elements[..], &sources[..]) {
            (low.poison, high.poison) = (first.poison, second.poison);
        }
        Ok(elements)
    }

    /// With an offset that differs between lanes, it is a vector load.
    fn scalar_buffer_load(&self, call: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let ([resource, offset, _], Some(prim)) = (&call.operands[..], call.ty.prim()) else {
            return Err(ILL_TYPED.into());
        };
        let (resource, offset) =
            (regroup(self.builder, &self.operand(resource)?, Prim::Int(128), 1)[0], self.scalar(offset)?);
        self.undefined_if(resource.poison | offset.poison, "an address is poison");
        self.doubt("the bounds that a buffer load checks depend on the instruction that is chosen");
        let (is_uniform, bytes) = (self.builder.graph()[offset.bits.id()].uniform, call.ty.stored_size());
        let (code, result) = match (is_uniform, bytes) {
            (true, 1 | 2) => (format!("s_buffer_load_u{} s8, s[0:3], s4", 8 * bytes), Reg::S(8)),
            (true, _) => ("s_buffer_load_dword s8, s[0:3], s4".to_owned(), Reg::S(8)),
            (false, _) => (
                format!(
                    "buffer_load_{} v0, v2, s[0:3], s5 offen",
                    ["ubyte", "ushort", "dword"][bytes.min(3) as usize - 1]
                ),
                Reg::V(0),
            ),
        };
        let word = |n: u64| {
            let at = self.exact(offset).word(0) + 4 * n;
            let written = self.execute(
                &code,
                &[(Reg::S(0), self.exact(resource)), (Reg::S(4), at), (Reg::V(2), at)],
                self.active,
            )?;
            Ok(Scalar::new(Prim::WORD, written.get(result, 1)))
        };
        let words = (0..bytes.div_ceil(4)).map(word).collect::<Result<Vec<_>>>()?;
        Ok(regroup(self.builder, &words, prim, call.ty.element_count() as usize))
    }

    fn export(&self, call: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let emit = |event, value: Int<'b>| self.builder.add(Op::Emit(event), &[value.id(), self.active.id()]);
        if self.body.blocks.len() > 1 {
            return Err("an export in a function with branches is not modelled".into());
        }
        let has_valid_mask = self.config.abi.target.has(Feature::ParameterExports);
        let flags = immediate(call, 6)? | (immediate(call, 7)? & u32::from(has_valid_mask)) << 1;
        emit(Event::Export { target: immediate(call, 0)? as u8 }, self.word(flags));
        for channel in (0..4).filter(|channel| immediate(call, 1).is_ok_and(|enabled| enabled >> channel & 1 == 1)) {
            let value = self.scalar(&call.operands[2 + usize::from(channel)])?.settled();
            self.doubt_if(value.free.ne(0), "an exported value has free bits");
            emit(Event::ExportChannel { channel }, value.bits);
        }
        Ok(Vec::new())
    }
}
