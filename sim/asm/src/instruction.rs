//! A parsed instruction: what its encoding would hold, whichever way it was spelled.

use waveproof_reg::{Reg, RegRange};

use crate::Encoding;
use crate::diagnostic::Span;
use crate::opcode::{Opcode, Trait};

/// One line of assembly. [`Instruction::display`] prints it as `llvm-mc` would.
#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    /// As `llvm-mc` prints it for this target, without `_e32`, `_e64`, `_sdwa` or `_dpp`.
    pub mnemonic: &'static str,
    /// What is known of that mnemonic. Ask this, and not the text.
    pub opcode: &'static Opcode,
    pub encoding: Encoding,
    /// In the order that `llvm-mc` prints them, with any `vcc` that the author left out.
    pub operands: Vec<Operand>,
    /// Only those that were written.
    pub modifiers: Vec<(Modifier, i64)>,
    /// The second half of a dual-issue pair.
    pub dual: Option<Box<Instruction>>,
    /// Encoded size in bytes.
    pub size: u8,
    pub span: Span,
}

impl Instruction {
    pub fn is(&self, wanted: Trait) -> bool {
        self.opcode.is(wanted)
    }

    /// Its last field, such as the count of a wait.
    pub fn last_field(&self) -> Option<i64> {
        self.operands.iter().rev().find_map(|operand| match operand.kind {
            OperandKind::Field(value) => Some(value),
            _ => None,
        })
    }

    /// Its value, if it was written.
    pub fn modifier(&self, wanted: Modifier) -> Option<i64> {
        self.modifiers.iter().find(|(modifier, _)| *modifier == wanted).map(|&(_, value)| value)
    }

    /// The registers that its operands name, in both halves of a dual-issue pair.
    pub fn named_ranges(&self) -> impl Iterator<Item = RegRange> {
        let operands = self.operands.iter().chain(self.dual.iter().flat_map(|second| &second.operands));
        operands.filter_map(|operand| operand.kind.range())
    }

    /// The text of each operand that names symbols, such as a branch's label.
    pub fn symbols(&self) -> impl Iterator<Item = &str> {
        self.operands.iter().filter_map(|operand| match &operand.kind {
            OperandKind::Symbolic { text, .. } => Some(text.as_str()),
            _ => None,
        })
    }
}

/// Splits `_e32`, `_e64`, `_sdwa`, `_dpp` or `_e64_dpp` off a lower-case mnemonic. The suffix may be empty.
pub fn split_suffix(mnemonic: &str) -> (&str, &'static str) {
    let mut suffixes = ["_e32", "_e64", "_sdwa", "_e64_dpp", "_dpp"].into_iter();
    suffixes.find_map(|suffix| Some((mnemonic.strip_suffix(suffix)?, suffix))).unwrap_or((mnemonic, ""))
}

/// An operand, with its source modifiers.
#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub kind: OperandKind,
    pub neg: bool,
    pub abs: bool,
    pub sext: bool,
    pub span: Span,
}

impl Operand {
    /// An operand without modifiers.
    pub fn new(kind: OperandKind, span: Span) -> Operand {
        Operand { kind, neg: false, abs: false, sext: false, span }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum OperandKind {
    Regs(RegRange),
    /// `v1.l` or `v1.h`.
    Half {
        reg: Reg,
        high: bool,
    },
    Null,
    Off,
    /// A named source that is no [`Reg`], as `llvm-mc` prints it: `src_scc`, `src_shared_base`, `xnack_mask`.
    Special(&'static str),
    /// An inline constant from -16 to 64.
    InlineInt(i8),
    InlineFloat(InlineFloat),
    /// The dword after the instruction. For an f64 operand it is the high half.
    Literal(u32),
    /// A literal or a branch target that names symbols. `value` is the literal once they have addresses.
    Symbolic {
        text: String,
        value: Option<u32>,
    },
    /// A field of the instruction word: `simm16` (with `hwreg(..)`, `vmcnt(..)` and the like encoded, from 0 to
    /// 0xffff), a scalar memory offset as written, an export target, an interpolation slot, or 4 × attribute + channel.
    Field(i64),
    /// All that follows the mnemonic of an image instruction, or a data directive.
    Verbatim(String),
}

impl OperandKind {
    /// The registers that it names, in whole or in part.
    pub fn range(&self) -> Option<RegRange> {
        match *self {
            OperandKind::Regs(range) => Some(range),
            OperandKind::Half { reg, .. } => Some(reg.into()),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InlineFloat {
    Half,
    MinusHalf,
    One,
    MinusOne,
    Two,
    MinusTwo,
    Four,
    MinusFour,
    InvTwoPi,
}

impl InlineFloat {
    /// Each constant, with its spelling.
    pub const ALL: [(InlineFloat, &str); 9] = [
        (InlineFloat::Half, "0.5"),
        (InlineFloat::MinusHalf, "-0.5"),
        (InlineFloat::One, "1.0"),
        (InlineFloat::MinusOne, "-1.0"),
        (InlineFloat::Two, "2.0"),
        (InlineFloat::MinusTwo, "-2.0"),
        (InlineFloat::Four, "4.0"),
        (InlineFloat::MinusFour, "-4.0"),
        (InlineFloat::InvTwoPi, "0.15915494"),
    ];

    /// The constant as an f16, an f32 and an f64.
    pub fn bits(self) -> (u16, u32, u64) {
        match self {
            InlineFloat::Half => (0x3800, 0x3f00_0000, 0x3fe0 << 48),
            InlineFloat::MinusHalf => (0xb800, 0xbf00_0000, 0xbfe0 << 48),
            InlineFloat::One => (0x3c00, 0x3f80_0000, 0x3ff0 << 48),
            InlineFloat::MinusOne => (0xbc00, 0xbf80_0000, 0xbff0 << 48),
            InlineFloat::Two => (0x4000, 0x4000_0000, 0x4000 << 48),
            InlineFloat::MinusTwo => (0xc000, 0xc000_0000, 0xc000 << 48),
            InlineFloat::Four => (0x4400, 0x4080_0000, 0x4010 << 48),
            InlineFloat::MinusFour => (0xc400, 0xc080_0000, 0xc010 << 48),
            InlineFloat::InvTwoPi => (0x3118, 0x3e22_f983, 0x3fc4_5f30_6dc9_c882),
        }
    }
}

/// What follows the operands. A flag has the value 1; a list such as `op_sel:[1,0]` has its first element in bit 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Modifier {
    Clamp,
    /// 1, 2 and 3 are `mul:2`, `mul:4` and `div:2`.
    Omod,
    /// As written: outside packed math, the element after the sources' is the destination's.
    OpSel,
    OpSelHi,
    NegLo,
    NegHi,
    BitOp3,
    ByteSel,
    /// How many blocks of a matrix product share one A, as a power of two; or A's format.
    Cbsz,
    /// Which block's A they share, or which set of indices a sparse product takes.
    Abid,
    /// Which lanes B comes from, or its format.
    Blgp,
    /// Negates the operands of a product of f64 matrices.
    Neg,
    IndexKey,
    /// Present on every SDWA form.
    Sdwa,
    /// 0 to 3 are `BYTE_0` to `BYTE_3`, 4 and 5 are `WORD_0` and `WORD_1`, 6 is `DWORD`.
    DstSel,
    Src0Sel,
    Src1Sel,
    /// 0, 1 and 2 are `UNUSED_PAD`, `UNUSED_SEXT` and `UNUSED_PRESERVE`.
    DstUnused,
    /// The 9-bit field that `quad_perm`, `row_shr` and the rest encode.
    DppCtrl,
    /// Eight selectors of three bits.
    Dpp8,
    RowMask,
    BankMask,
    /// 1 for both `bound_ctrl:0` and `bound_ctrl:1`, as in LLVM.
    BoundCtrl,
    FetchInactive,
    /// Signed where the field is. `swizzle(..)` is encoded.
    Offset,
    Offset0,
    Offset1,
    Offen,
    Idxen,
    Addr64,
    Gds,
    Lds,
    Tfe,
    Glc,
    Slc,
    Dlc,
    Sc0,
    Sc1,
    Nt,
    /// The cache policy bit of gfx90a.
    Scc,
    /// A typed buffer access's `format` field.
    Format,
    /// The `th` field of gfx12. On an atomic, bit 0 asks for the old value.
    TemporalHint,
    Scope,
    Done,
    Compr,
    Vm,
    RowEn,
    High,
    WaitExp,
    WaitVaVdst,
    WaitVmVsrc,
}
