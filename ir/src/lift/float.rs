//! Float arithmetic, with the freedom that the LangRef leaves: NaNs, denormals and fast-math flags.

use waveproof_sim::uop::{Bit, Float, Format, Function, Int, Rounding};

use super::exact::{Fields, decompose, quotient, remainder, square_root};
use super::value::{Scalar, alike, exactly, number};
use super::{ILL_TYPED, Lifter, OpenChoices, Result, SignallingNans};
use crate::{Flags, Instruction, Opcode, Operand, Prim};

const FAST_MATH: &str = "fast-math flags or `!fpmath` allow several results";
const FUSION: &str = "a multiply-add may round once or twice";

impl<'b> Scalar<'b> {
    fn sign_bit(self) -> Int<'b> {
        number(self.bits.builder(), 1 << (self.width() - 1), self.prim.words())
    }

    fn negated(self) -> Self {
        Scalar { bits: self.bits ^ self.sign_bit(), ..self }
    }
}

impl<'b> Lifter<'b> {
    /// Its value, whatever bits are free. A bfloat becomes an f32.
    pub(super) fn view(&self, value: Scalar<'b>) -> Result<Float<'b>> {
        let format = value.prim.format().ok_or(ILL_TYPED)?;
        Ok(Float::new(value.bits << u64::from(format.bits() - value.width()), format, self.mode()))
    }

    /// Its free bits, placed as in [`Lifter::view`].
    fn free_view(&self, value: Scalar<'b>) -> Result<Int<'b>> {
        self.view(Scalar { bits: value.free, ..value }).map(Float::bits)
    }

    /// An operand of arithmetic that obeys the function's denormal mode.
    pub(super) fn float(&self, value: Scalar<'b>, flags: Flags) -> Result<Float<'b>> {
        self.number(value, flags).inspect(|&float| self.doubt_flushing(float))
    }

    /// An operand to which one NaN is as good as another. With `NSZ`, so is one zero.
    pub(super) fn number(&self, value: Scalar<'b>, flags: Flags) -> Result<Float<'b>> {
        let (float, free) = (self.view(value)?, self.free_view(value)?);
        let mut harmless = float.is_nan() & (free & float.format().infinity()).eq(0);
        if (flags | self.fast_math).has(Flags::NSZ) {
            harmless = harmless | float.is_zero() & free.eq(float.format().sign());
        }
        self.doubt_if(
            free.ne(0) & !harmless & !value.poison,
            "arithmetic on a float with free bits allows several results",
        );
        Ok(float)
    }

    /// Where denormals may be flushed, they also may not be.
    pub(super) fn doubt_flushing(&self, value: Float<'b>) {
        if self.config.function.denormals(value.format()) != ["ieee"; 2] {
            self.doubt_if(value.is_denormal(), "a denormal may or may not be flushed");
        }
    }

    fn may_signal(&self, value: Scalar<'b>) -> Result<Bit<'b>> {
        let float = self.view(value)?;
        Ok(float.is_nan() & ((!float.bits() | self.free_view(value)?) & float.format().quiet_bit()).ne(0))
    }

    /// Makes poison what `nnan` and `ninf` rule out.
    fn finite_if_promised(&self, result: Scalar<'b>, value: Scalar<'b>, flags: Flags) -> Result<Scalar<'b>> {
        let (flags, float) = (flags | self.fast_math, self.view(value)?);
        let result = if flags.has(Flags::NNAN) { result.poison_if(float.is_nan()) } else { result };
        Ok(if flags.has(Flags::NINF) { result.poison_if(float.is_infinite()) } else { result })
    }

    /// Applies the fast-math flags to a result, if it is a float.
    pub(super) fn under_fast_math(&self, mut result: Scalar<'b>, flags: Flags) -> Result<Scalar<'b>> {
        if !result.prim.is_float() {
            return Ok(result);
        }
        if (flags | self.fast_math).has(Flags::NSZ) {
            result.free = result.free | self.view(result)?.is_zero().select(result.sign_bit(), 0);
        }
        self.finite_if_promised(result, result, flags)
    }

    /// The LangRef applies a `select`'s flags to its result alone, and LLVM's backends to both arms.
    pub(super) fn doubt_other_arm(&self, arm: Scalar<'b>, flags: Flags) -> Result<()> {
        if arm.prim.is_float() && flags.has(Flags::NNAN) && !self.config.abi.is_abstract {
            let reason = "LLVM takes `nnan` on a `select` to cover the arm that is not chosen";
            self.doubt_if(self.view(arm)?.is_nan(), reason);
        }
        Ok(())
    }

    /// Applies the operands' poison, and the promises of the flags about them.
    pub(super) fn given(&self, result: Scalar<'b>, operands: &[Scalar<'b>], flags: Flags) -> Result<Scalar<'b>> {
        let mut floats = operands.iter().filter(|operand| operand.prim.is_float());
        floats.try_fold(result.tainted_by(operands), |result, &operand| self.finite_if_promised(result, operand, flags))
    }

    /// The result of arithmetic. A NaN is any quiet one, unless a signalling operand may have come through unchanged.
    pub(super) fn float_result(
        &self,
        prim: Prim,
        value: Float<'b>,
        operands: &[Scalar<'b>],
        flags: Flags,
    ) -> Result<Scalar<'b>> {
        if prim.format() != Some(value.format()) {
            return Err(ILL_TYPED.into());
        }
        let (format, mut may_signal) = (value.format(), self.bit(false));
        let [mut has_nan, mut has_two_nans, mut may_pass_whole] = [self.bit(false); 3];
        for (n, &operand) in operands.iter().enumerate().filter(|(_, operand)| operand.prim.is_float()) {
            let is_repeated = operands[..n]
                .iter()
                .any(|earlier| earlier.bits.words().map(Int::id).eq(operand.bits.words().map(Int::id)));
            let is_nan = self.view(operand)?.is_nan() & self.bit(!is_repeated);
            may_signal = may_signal | self.may_signal(operand)?;
            may_pass_whole = may_pass_whole | self.may_signal(operand)? & self.bit(operand.prim == prim);
            (has_nan, has_two_nans) = (has_nan | is_nan, has_two_nans | has_nan & is_nan);
        }
        let shift = u64::from(format.bits() - prim.bits());
        let payload = value.with_bits(format.quiet_bit() - 1).bits();
        let (mut bits, quiet) =
            (value.is_nan().select_float(value.quiet(), value).bits(), value.with_bits(format.quiet_bit()).bits());
        if may_signal.constant() != Some(false) {
            self.open_choices.update(|open| OpenChoices { signalling_nans: true, ..open });
        }
        // Without a payload to keep, a signalling NaN would be an infinity.
        let kept = (bits & payload) >> shift << shift;
        let unchanged = may_signal & kept.ne(0);
        let fraction = match self.config.choices.signalling_nans {
            SignallingNans::Quieted => payload,
            SignallingNans::Propagated => {
                let top = value.with_bits(format.sign()).bits() << u64::from(kept.width() - format.bits())
                    >> kept.leading_zeros();
                (unchanged & (!has_two_nans | value.is_signalling())).select(payload & !top | quiet, payload)
            }
            SignallingNans::Free => payload | (unchanged | may_pass_whole).select(quiet, 0),
        };
        let free = value.is_nan().select(fraction | format.sign(), 0);
        if prim == Prim::BFloat {
            bits = value.is_nan().select(bits, bits + 0x7fff + bits.field(16, 1));
        }
        let result = Scalar::new(prim, bits >> shift).with_free(free >> shift);
        self.given(self.under_fast_math(result, flags)?, operands, flags)
    }

    /// `f` on the operands' values, with denormals as the function's attributes have them.
    fn arithmetic<const N: usize>(
        &self,
        operands: &[Scalar<'b>],
        flags: Flags,
        f: impl Fn([Float<'b>; N]) -> Float<'b>,
    ) -> Result<Scalar<'b>> {
        let scalars: [Scalar; N] = alike(operands)?;
        let mut floats = [self.view(scalars[0])?; N];
        for (float, scalar) in floats.iter_mut().zip(scalars) {
            *float = self.float(scalar, flags)?;
        }
        let result = f(floats);
        self.doubt_tiny_result(f(floats.map(|it| self.unflushed(it))), result);
        self.float_result(scalars[0].prim, result, operands, flags)
    }

    /// What hardware flushes may also have been rounded up to the smallest normal number.
    pub(super) fn doubt_tiny_result(&self, unflushed: Float<'b>, result: Float<'b>) {
        if self.config.function.denormals(result.format()) != ["ieee"; 2] {
            let is_smallest = unflushed.abs().bits().eq(result.format().fraction_mask() + 1);
            self.doubt_if(
                unflushed.is_denormal() | is_smallest & result.is_zero(),
                "a denormal may or may not be flushed",
            );
        }
    }

    pub(super) fn unflushed(&self, value: Float<'b>) -> Float<'b> {
        value.with_mode(self.mode().with_denormals(Format::F32, true).with_denormals(Format::F64, true))
    }

    pub(super) fn float_instruction(&self, name: &str, instruction: &Instruction) -> Result<Vec<Scalar<'b>>> {
        let flags = instruction.facts.flags | self.fast_math;
        let is_computed = |operand: &Operand| {
            self.body.producers(operand).iter().any(|it| {
                matches!(it.opcode, Opcode::Arithmetic(_) | Opcode::Cast("fpext") | Opcode::Call(_) | Opcode::Select)
            })
        };
        let rewrites = if matches!(name, "fmul" | "fneg") { Flags::REASSOC } else { Flags::REASSOC | Flags::CONTRACT };
        if matches!(name, "fdiv" | "frem") && flags.has(Flags::ARCP | Flags::AFN | Flags::FPMATH) {
            self.doubt(FAST_MATH);
        } else if matches!(name, "fadd" | "fsub")
            && let Some(fused) = self.contracted(name, instruction)?
        {
            return Ok(fused);
        } else if flags.has(rewrites) && instruction.operands.iter().any(is_computed) {
            self.doubt(FAST_MATH);
        }
        self.elementwise(&instruction.operands, |operands| self.float_arithmetic(name, flags, operands))
    }

    pub(super) fn float_arithmetic(&self, name: &str, flags: Flags, operands: &[Scalar<'b>]) -> Result<Scalar<'b>> {
        if let ("fdiv", true, &[_, divisor]) = (name, flags.has(Flags::NSZ), operands) {
            self.doubt_if(self.view(divisor)?.is_zero(), "with `nsz`, a divisor of zero may have either sign");
        }
        match name {
            "fneg" => exactly(operands).and_then(|[a]| self.view(a).and(self.under_fast_math(a.negated(), flags))),
            "fadd" => self.arithmetic(operands, flags, |[a, b]| a + b),
            "fsub" => self.arithmetic(operands, flags, |[a, b]| a - b),
            "fmul" => self.arithmetic(operands, flags, |[a, b]| a * b),
            "fdiv" if flags.has(Flags::AFN) && operands[0].prim == Prim::Float => {
                self.arithmetic(operands, flags, |[a, b]| a * self.hardware(Function::Reciprocal, b))
            }
            "fdiv" => self.arithmetic(operands, flags, |[a, b]| flushed_quotient(a.input(), b.input())),
            _ => self.arithmetic(operands, flags, |[a, b]| remainder(a.input(), b.input()).output()),
        }
    }

    /// A sum that may be fused with the product in one of its operands.
    fn contracted(&self, name: &str, sum: &Instruction) -> Result<Option<Vec<Scalar<'b>>>> {
        let may_fuse = |it: &Instruction| (it.facts.flags | self.fast_math).has(Flags::CONTRACT);
        let product = |side: usize| {
            let mut product = self.body.definition(&sum.operands[side])?;
            if product.opcode == Opcode::Freeze {
                product = self.body.definition(&product.operands[0])?;
            }
            (may_fuse(sum) && may_fuse(product) && product.opcode == Opcode::Arithmetic("fmul"))
                .then_some((side, product))
        };
        let Some((side, product)) = product(0).or_else(|| product(1)) else { return Ok(None) };
        let other = &sum.operands[1 - side];
        if (sum.facts.flags | self.fast_math).has(Flags::REASSOC)
            || self.body.producers(other).into_iter().any(may_fuse)
        {
            self.doubt(FAST_MATH);
        }
        let operands = [&product.operands[0], &product.operands[1], other, &sum.operands[side]].map(Clone::clone);
        let is_frozen = self.body.definition(&sum.operands[side]).is_some_and(|it| it.opcode == Opcode::Freeze);
        let fused = self.elementwise(&operands, |operands| {
            let [mut a, mut b, c, rounded] = alike(operands)?;
            if is_frozen {
                self.float(rounded, sum.facts.flags)?;
                [a, b] = [a, b].map(|factor| Scalar { poison: self.bit(false), ..factor });
            }
            let terms = match (name, side) {
                ("fadd", _) => [a, b, c],
                (_, 0) => [a, b, c.negated()],
                _ => [a.negated(), b, c],
            };
            self.given(self.multiply_add(&terms, sum.facts.flags)?, &[rounded], sum.facts.flags)
        });
        fused.map(Some)
    }

    fn multiply_add(&self, operands: &[Scalar<'b>], flags: Flags) -> Result<Scalar<'b>> {
        let [a, b, c] = alike(operands)?;
        let twice = self.arithmetic(&[self.arithmetic(&[a, b], flags, |[a, b]| a * b)?, c], flags, |[ab, c]| ab + c)?;
        let once = self.arithmetic(operands, flags, |[a, b, c]| a.fma(b, c))?;
        let matters = ((once.bits ^ twice.bits) & !(once.free & twice.free)).ne(0);
        if let Some(fuses) = self.shared_choice(matters, FUSION) {
            return Ok(Scalar::choose(fuses, once.poison_if(twice.poison), twice));
        }
        self.open_choices.update(|open| OpenChoices { fusion: true, ..open });
        Ok(if self.config.choices.fuses { once.poison_if(twice.poison) } else { twice })
    }

    pub(super) fn compare_floats(&self, outcomes: u8, flags: Flags, operands: &[Scalar<'b>]) -> Result<Scalar<'b>> {
        let [a, b] = alike(operands)?;
        let (x, y) = (self.float(a, Flags::NSZ)?, self.float(b, Flags::NSZ)?);
        // An unordered predicate is the opposite of an ordered one.
        let (unordered, tests) = (outcomes & 8 != 0, [x.eq(y), y.lt(x), x.lt(y)]);
        let wanted = tests.into_iter().zip(0..).filter(|&(_, bit)| (outcomes >> bit & 1 == 1) != unordered);
        let holds = wanted.fold(self.bit(false), |any, (test, _)| any | test) ^ self.bit(unordered);
        self.given(Scalar::from_bit(holds), operands, flags)
    }

    pub(super) fn doubt_class(&self, a: Scalar<'b>) -> Result<()> {
        self.doubt_if(
            a.free.ne(0) & (self.may_signal(a)? | !self.view(a)?.is_nan()),
            "the class of a float with free bits is open",
        );
        Ok(())
    }

    /// Whether it is in one of the classes of a mask as `llvm.is.fpclass` takes it.
    pub(super) fn is_in_classes(&self, value: Scalar<'b>, mask: u32) -> Result<Bit<'b>> {
        let x = self.view(value)?;
        let is_normal = x.is_finite() & x.exponent().ne(0);
        let mut classes = vec![(0, x.is_signalling()), (1, x.is_nan() & !x.is_signalling())];
        for (class, n) in [x.is_zero(), x.is_denormal(), is_normal, x.is_infinite()].into_iter().zip(0..) {
            classes.extend([(5 - n, class & x.sign()), (6 + n, class & !x.sign())]);
        }
        Ok(classes
            .into_iter()
            .filter(|(bit, _)| mask >> bit & 1 == 1)
            .fold(self.bit(false), |any, (_, class)| any | class))
    }

    /// `None` if there is no elementwise float intrinsic of this name.
    pub(super) fn float_intrinsic(
        &self,
        name: &str,
        flags: Flags,
        operands: &[Scalar<'b>],
    ) -> Result<Option<Scalar<'b>>> {
        let flags = flags | self.fast_math;
        let rounded = |rounding| self.arithmetic(operands, flags, |[a]| a.round(rounding));
        let result = match name {
            "fabs" => exactly(operands)
                .and_then(|[a]| self.under_fast_math(a.rearranged(a.prim, |bits| bits & !a.sign_bit()), flags)),
            "copysign" => {
                let [a, b] = alike(operands)?;
                let merge = |magnitude: Int<'b>, sign: Int<'b>| magnitude & !a.sign_bit() | sign & a.sign_bit();
                let either_sign =
                    (self.bit(flags.has(Flags::NSZ)) & self.view(b)?.is_zero()).select(b.sign_bit(), b.free);
                let result = Scalar::new(a.prim, merge(a.bits, b.bits)).with_free(merge(a.free, either_sign));
                self.given(self.under_fast_math(result, flags)?, operands, flags)
            }
            "floor" => rounded(Rounding::Down),
            "ceil" => rounded(Rounding::Up),
            "trunc" => rounded(Rounding::TowardZero),
            "rint" | "nearbyint" | "roundeven" => rounded(Rounding::NearestEven),
            "round" => self.arithmetic(operands, flags, |[a]| {
                let whole = a.round(Rounding::TowardZero);
                (a - whole).abs().ge(a.number(0.5)).select_float(whole + a.number(1.0).with_sign(a.sign()), whole)
            }),
            "canonicalize" => {
                let [a] = exactly(operands)?;
                self.given(
                    self.float_result(a.prim, self.float(a, flags)?.input().output(), &[], flags)?,
                    operands,
                    flags,
                )
            }
            "fma" if operands.iter().any(|it| it.prim == Prim::BFloat) => {
                Err("`llvm.fma` on bfloat is not modelled".into())
            }
            "fma" => self.arithmetic(operands, flags, |[a, b, c]| a.fma(b, c)),
            "fmuladd" => self.multiply_add(operands, flags),
            "sqrt" => {
                self.doubt_if(self.bit(flags.has(Flags::AFN | Flags::FPMATH)), FAST_MATH);
                let is_direct = flags.has(Flags::AFN) && operands.iter().all(|it| it.prim == Prim::Float);
                self.arithmetic(operands, flags, |[a]| {
                    if is_direct { self.hardware(Function::Sqrt, a) } else { square_root(a.input()) }
                })
            }
            "exp2" | "log2" | "log" | "log10" | "sin" | "cos" => {
                self.doubt(&format!("the accuracy of `llvm.{name}` is not specified"));
                self.arithmetic(operands, flags, |[a]| self.elementary(name, a))
            }
            "ldexp" => {
                let [a, exponent] = exactly(operands)?;
                let scale = self.signed(exponent);
                let scale = if scale.len() > 1 { scale.saturate(32, true).word(0) } else { scale };
                Ok(self.arithmetic(&[a], flags, |[a]| a.scale(scale))?.poison_if(exponent.poison))
            }
            "minnum" | "maxnum" | "minimumnum" | "maximumnum" | "minimum" | "maximum" => {
                self.extremum(name, flags, operands)
            }
            "is.fpclass" => {
                let [a, mask] = exactly(operands)?;
                self.doubt_class(a)?;
                Ok(Scalar::from_bit(self.is_in_classes(a, mask.bits.constant().ok_or(ILL_TYPED)? as u32)?)
                    .poison_if(a.poison))
            }
            _ => return Ok(None),
        };
        result.map(Some)
    }

    fn extremum(&self, name: &str, flags: Flags, operands: &[Scalar<'b>]) -> Result<Scalar<'b>> {
        let [a, b] = alike(operands)?;
        let (x, y) = (self.float(a, Flags::NSZ)?.input(), self.float(b, Flags::NSZ)?.input());
        let less = |x: Float<'b>, y: Float<'b>| x.lt(y) | x.eq(y) & x.sign();
        let is_better = if name.starts_with("min") { less(x, y) } else { less(y, x) };
        let first_wins = is_better | if name.ends_with("num") { y.is_nan() } else { x.is_nan() };
        let winner = first_wins.select_float(x, y);
        let mut result = self.float_result(a.prim, winner.output(), operands, flags)?;
        // LLVM's releases disagree on what `minnum` does with a signalling NaN, and on whether it orders zeros.
        let is_loose = name.len() == "minnum".len();
        let mut has_two_zeros = self.bit(is_loose) & x.is_zero() & y.is_zero() & (x.sign() ^ y.sign());
        if is_loose {
            let may_signal = self.may_signal(a)? | self.may_signal(b)?;
            let reason = "`llvm.minnum` and `llvm.maxnum` of a signalling NaN allow several results";
            if let Some(is_other) = self.shared_choice(may_signal, reason) {
                let nan = self.float_result(a.prim, x.is_nan().select_float(x, y), operands, flags)?;
                result = Scalar::choose(may_signal & is_other, nan, result);
                result.bits = result.bits ^ (has_two_zeros & is_other).select(a.sign_bit(), 0);
                has_two_zeros = has_two_zeros & self.bit(self.pairing().is_some_and(|it| !it.is_after));
            }
        }
        let either_zero = (a.free | b.free).ne(0) & !x.is_nan() & !y.is_nan() | has_two_zeros;
        let sign_is_free =
            x.is_zero() & y.is_zero() & either_zero | winner.is_zero() & first_wins.select(a.free, b.free).ne(0);
        Ok(result.with_free(result.free | sign_is_free.select(a.sign_bit(), 0)))
    }

    /// `llvm.frexp`. The exponent of an infinity or a NaN is unspecified.
    pub(super) fn fraction_and_exponent(
        &self,
        prim: Prim,
        flags: Flags,
        operands: &[Scalar<'b>],
    ) -> Result<[Scalar<'b>; 2]> {
        let [a] = exactly(operands)?;
        let x = self.float(a, flags)?.input();
        let (fields, (significand, exponent)) = (Fields::of(x.format()), decompose(x));
        let is_ordinary = x.is_finite() & !x.is_zero();
        let fraction = x.with_bits(significand & x.format().fraction_mask() | x.number(0.5).bits()).with_sign(x.sign());
        let exponent = Scalar::new(prim, is_ordinary.select(exponent + (fields.fraction + 1), 0).signed());
        Ok([
            self.float_result(a.prim, is_ordinary.select_float(fraction, x), operands, flags)?,
            self.given(exponent.with_free(x.is_finite().select(0, exponent.all_ones())), operands, flags)?,
        ])
    }
}

/// Hardware also flushes a quotient that is only rounded up to the smallest normal number.
fn flushed_quotient<'b>(a: Float<'b>, b: Float<'b>) -> Float<'b> {
    let (result, keeps) = (quotient(a, b).output(), a.mode().keeps_denormal_outputs(a.format()));
    if keeps.constant() == Some(true) {
        return result;
    }
    let is_tiny = a.abs().scale(a.format().bias() - 1).lt(b.abs());
    (is_tiny & !keeps).select_float(result.number(0.0).with_sign(result.sign()), result)
}
