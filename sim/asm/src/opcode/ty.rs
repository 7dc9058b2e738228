//! Operand types, which mnemonics spell out.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ty {
    pub kind: Kind,
    pub bits: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bits,
    Signed,
    Unsigned,
    Float,
    BrainFloat,
    /// xf32, whose low bits do not count.
    ReducedFloat,
}

impl Ty {
    pub const B16: Ty = Ty { kind: Kind::Bits, bits: 16 };
    pub const B32: Ty = Ty { kind: Kind::Bits, bits: 32 };
    pub const B64: Ty = Ty { kind: Kind::Bits, bits: 64 };
    pub const I16: Ty = Ty { kind: Kind::Signed, bits: 16 };
    pub const I32: Ty = Ty { kind: Kind::Signed, bits: 32 };
    pub const F16: Ty = Ty { kind: Kind::Float, bits: 16 };
    pub const BF16: Ty = Ty { kind: Kind::BrainFloat, bits: 16 };
    pub const F32: Ty = Ty { kind: Kind::Float, bits: 32 };

    pub fn float(bits: u32) -> Ty {
        Ty { kind: Kind::Float, bits }
    }

    /// The result's and the sources' types: the first and the last that a name such as `v_cvt_f32_u32` mentions.
    pub fn of_mnemonic(mnemonic: &str) -> (Ty, Ty) {
        let mut types = mnemonic.split('_').filter_map(Ty::parse);
        let result = types.next().unwrap_or(Ty::B32);
        (result, types.next_back().unwrap_or(result))
    }

    pub(super) fn parse(word: &str) -> Option<Ty> {
        let (kind, bits) = word.split_at(word.find(|c: char| c.is_ascii_digit())?);
        let kind = match kind {
            "b" => Kind::Bits,
            "i" => Kind::Signed,
            "u" | "iu" => Kind::Unsigned,
            "f" => Kind::Float,
            "bf" => Kind::BrainFloat,
            _ => return None,
        };
        Some(Ty { kind, bits: bits.parse().ok()? })
    }

    pub fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }

    pub fn words(self) -> usize {
        self.bits.div_ceil(32) as usize
    }
}
