//! What follows the operands: its spellings, its values, and how it is printed.

use std::fmt;
use std::ops::RangeInclusive;

use super::{Encoding, Instruction, Modifier};
use crate::target::{Feature, Target};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct ModifierSet(u64);

impl ModifierSet {
    pub fn with(self, modifier: Modifier) -> ModifierSet {
        ModifierSet(self.0 | 1 << modifier as u8)
    }

    pub fn has(self, modifier: Modifier) -> bool {
        self.0 >> modifier as u8 & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = Modifier> {
        SPELLINGS.iter().take_while(move |_| self.0 != 0).map(|&(_, it, _)| it).filter(move |&it| self.has(it))
    }
}

#[derive(Clone, Copy)]
pub(super) enum Syntax {
    Flag,
    /// `name:n`, up to this.
    Number(i64),
    /// `name:[1,0,1]`
    Bits,
    /// `name:WORD`
    Choice(&'static [&'static str]),
    /// Each of the others is a case of its own.
    Own,
}

const SELECTIONS: Syntax = Syntax::Choice(&["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"]);

/// In the order in which llvm-mc wants them.
pub(super) const SPELLINGS: [(&str, Modifier, Syntax); 53] = {
    use Modifier::*;
    use Syntax::*;
    [
        ("bitop3", BitOp3, Number(255)),
        ("op_sel", OpSel, Bits),
        ("op_sel_hi", OpSelHi, Bits),
        ("cbsz", Cbsz, Number(7)),
        ("abid", Abid, Number(15)),
        ("blgp", Blgp, Number(7)),
        ("neg", Neg, Bits),
        ("index_key", IndexKey, Number(3)),
        ("neg_lo", NegLo, Bits),
        ("neg_hi", NegHi, Bits),
        ("high", High, Flag),
        ("byte_sel", ByteSel, Number(3)),
        ("clamp", Clamp, Flag),
        ("mul", Omod, Own),
        ("dst_sel", DstSel, SELECTIONS),
        ("dst_unused", DstUnused, Choice(&["UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"])),
        ("src0_sel", Src0Sel, SELECTIONS),
        ("src1_sel", Src1Sel, SELECTIONS),
        ("quad_perm", DppCtrl, Own),
        ("dpp8", Dpp8, Own),
        ("row_mask", RowMask, Number(15)),
        ("bank_mask", BankMask, Number(15)),
        ("bound_ctrl", BoundCtrl, Number(1)),
        ("fi", FetchInactive, Number(1)),
        ("format", Format, Number(127)),
        ("idxen", Idxen, Flag),
        ("offen", Offen, Flag),
        ("addr64", Addr64, Flag),
        ("offset", Offset, Own),
        ("offset0", Offset0, Number(255)),
        ("offset1", Offset1, Number(255)),
        ("gds", Gds, Flag),
        ("glc", Glc, Flag),
        ("sc0", Sc0, Flag),
        ("slc", Slc, Flag),
        ("nt", Nt, Flag),
        ("dlc", Dlc, Flag),
        ("scc", Scc, Flag),
        ("sc1", Sc1, Flag),
        ("th", TemporalHint, Own),
        ("scope", Scope, Choice(&["SCOPE_CU", "SCOPE_SE", "SCOPE_DEV", "SCOPE_SYS"])),
        ("lds", Lds, Flag),
        ("tfe", Tfe, Flag),
        ("done", Done, Flag),
        ("compr", Compr, Flag),
        ("vm", Vm, Flag),
        ("row_en", RowEn, Flag),
        ("wait_exp", WaitExp, Number(7)),
        ("wait_va_vdst", WaitVaVdst, Number(15)),
        ("wait_vm_vsrc", WaitVmVsrc, Number(1)),
        // Other names for some of the above.
        ("wait_vdst", WaitVaVdst, Number(15)),
        ("div", Omod, Own),
        ("sdwa", Sdwa, Own),
    ]
};

/// A DPP pattern: `name:argument` is `first` in the field for the first argument, and counts up from there.
pub(super) struct Pattern {
    pub name: &'static str,
    pub first: i64,
    pub arguments: Option<RangeInclusive<i64>>,
    pub exists: fn(Target) -> bool,
}

pub(super) static PATTERNS: [Pattern; 14] = {
    const fn pattern(name: &'static str, first: i64, from: i64, to: i64, exists: fn(Target) -> bool) -> Pattern {
        Pattern { name, first, arguments: Some(from..=to), exists }
    }
    let gcn: fn(Target) -> bool = |target| !target.has(Feature::DppRowShare);
    let rdna: fn(Target) -> bool = |target| target.has(Feature::DppRowShare);
    [
        pattern("row_shl", 0x101, 1, 15, |_| true),
        pattern("row_shr", 0x111, 1, 15, |_| true),
        pattern("row_ror", 0x121, 1, 15, |_| true),
        pattern("wave_shl", 0x130, 1, 1, gcn),
        pattern("wave_rol", 0x134, 1, 1, gcn),
        pattern("wave_shr", 0x138, 1, 1, gcn),
        pattern("wave_ror", 0x13c, 1, 1, gcn),
        Pattern { name: "row_mirror", first: 0x140, arguments: None, exists: |_| true },
        Pattern { name: "row_half_mirror", first: 0x141, arguments: None, exists: |_| true },
        pattern("row_bcast", 0x142, 15, 15, gcn),
        pattern("row_bcast", 0x143, 31, 31, gcn),
        pattern("row_share", 0x150, 0, 15, rdna),
        pattern("row_newbcast", 0x150, 0, 15, |target| target.has(Feature::Cdna2)),
        pattern("row_xmask", 0x160, 0, 15, rdna),
    ]
};

/// The name and argument of a DPP control other than `quad_perm`, if the target has it.
pub(super) fn dpp_pattern(control: i64, target: Target) -> Option<(&'static str, Option<i64>)> {
    PATTERNS.iter().filter(|pattern| (pattern.exists)(target)).find_map(|pattern| match &pattern.arguments {
        None => (control == pattern.first).then_some((pattern.name, None)),
        Some(arguments) => {
            let argument = control.checked_sub(pattern.first - arguments.start())?;
            arguments.contains(&argument).then_some((pattern.name, Some(argument)))
        }
    })
}

/// The kinds of access, with the names of their temporal hints.
const HINTS: [(&str, [&str; 8]); 3] = [
    ("TH_LOAD_", ["RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", ""]),
    ("TH_STORE_", ["RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"]),
    ("TH_ATOMIC_", ["RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "", "CASCADE_NT", ""]),
];
/// At system scope, hint 3 of a load or a store has this name.
pub(super) const BYPASS: (i64, &str) = (3, "BYPASS");

pub(super) fn hints(mnemonic: &str) -> (&'static str, [&'static str; 8]) {
    HINTS[if mnemonic.contains("atomic") {
        2
    } else {
        usize::from(mnemonic.contains("store") || mnemonic == "global_wb")
    }]
}

impl Modifier {
    pub(super) fn named(name: &str) -> Option<Modifier> {
        let spelled = SPELLINGS.iter().find(|&&(known, it, _)| known == name && it != Modifier::Sdwa).map(|it| it.1);
        spelled.or_else(|| PATTERNS.iter().any(|pattern| pattern.name == name).then_some(Modifier::DppCtrl))
    }

    /// Its place in the order of printing.
    pub(super) fn rank(self) -> usize {
        SPELLINGS.iter().position(|&(_, modifier, _)| modifier == self).unwrap_or_default()
    }

    pub fn name(self) -> &'static str {
        SPELLINGS[self.rank()].0
    }

    /// The values that it can have. Those of `offset` and a DPP control depend on the instruction as well.
    pub(super) fn range(self) -> RangeInclusive<i64> {
        match (SPELLINGS[self.rank()].2, self) {
            (Syntax::Flag, _) | (_, Modifier::Sdwa) => 0..=1,
            (Syntax::Number(most), _) => 0..=most,
            (Syntax::Bits, _) => 0..=15,
            (Syntax::Choice(names), _) => 0..=names.len() as i64 - 1,
            (_, Modifier::Omod) => 0..=3,
            (_, Modifier::TemporalHint) => 0..=7,
            (_, Modifier::Offset) => i64::MIN..=i64::MAX,
            _ => 0..=0xff_ffff,
        }
    }

    /// Writes a space and the modifier, unless its value needs no text.
    pub(super) fn write(self, value: i64, of: &Instruction, target: Target, f: &mut fmt::Formatter) -> fmt::Result {
        let list = |count: u32, bits: u32| {
            let elements: Vec<_> = (0..count).map(|n| (value >> (n * bits) & ((1 << bits) - 1)).to_string()).collect();
            format!("[{}]", elements.join(","))
        };
        let (name, _, syntax) = SPELLINGS[self.rank()];
        match (syntax, self) {
            (_, Modifier::Sdwa) => Ok(()),
            (Syntax::Flag, _) | (_, Modifier::Omod | Modifier::TemporalHint | Modifier::BoundCtrl) if value == 0 => {
                Ok(())
            }
            (Syntax::Flag, _) => write!(f, " {name}"),
            (Syntax::Bits, _) => {
                let operands = of.operands.len() as u32;
                let written = if of.encoding == Encoding::Vop3p { operands.clamp(1, 4) - 1 } else { operands };
                write!(f, " {name}:{}", list(written.max(64 - value.leading_zeros()).min(4), 1))
            }
            (Syntax::Choice(names), _) => write!(f, " {name}:{}", names.get(value as usize).unwrap_or(&"?")),
            (_, Modifier::Omod) => f.write_str([" div:2", " mul:2", " mul:4"][value as usize % 3]),
            (_, Modifier::Dpp8) => write!(f, " {name}:{}", list(8, 3)),
            (_, Modifier::DppCtrl) => match dpp_pattern(value, target) {
                Some((name, Some(argument))) => write!(f, " {name}:{argument}"),
                Some((name, None)) => write!(f, " {name}"),
                None => write!(f, " {name}:{}", list(4, 2)),
            },
            (_, Modifier::TemporalHint) => {
                let (prefix, names) = hints(of.mnemonic);
                let bypasses = value == BYPASS.0 && of.modifier(Modifier::Scope) == Some(3) && prefix != HINTS[2].0;
                write!(f, " {name}:{prefix}{}", if bypasses { BYPASS.1 } else { names[value as usize % 8] })
            }
            (_, Modifier::WaitVaVdst) if !target.has(Feature::LdsWaitVmSrc) => write!(f, " wait_vdst:{value}"),
            (_, Modifier::RowMask | Modifier::BankMask | Modifier::BitOp3) => write!(f, " {name}:{value:#x}"),
            _ => write!(f, " {name}:{value}"),
        }
    }
}
