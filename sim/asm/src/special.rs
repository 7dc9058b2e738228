//! The named operands that are no [`Reg`](waveproof_reg::Reg).

use crate::target::Feature::{self, *};

/// What an [`OperandKind::Special`](crate::OperandKind::Special) may name.
pub(super) struct Special {
    pub name: &'static str,
    /// Its width, if it is a register. The others are read-only, at any width.
    pub words: Option<u8>,
    pub needs: Option<Feature>,
}

pub(super) fn special(name: &str) -> Option<&'static Special> {
    const fn source(name: &'static str, needs: Feature) -> Special {
        Special { name, words: None, needs: Some(needs) }
    }
    const fn register(name: &'static str, words: u8, needs: Feature) -> Special {
        Special { name, words: Some(words), needs: Some(needs) }
    }
    static SPECIALS: [Special; 18] = [
        Special { name: "src_scc", words: None, needs: None },
        source("src_vccz", ZeroFlagSources),
        source("src_execz", ZeroFlagSources),
        source("src_lds_direct", LdsDirectSource),
        source("src_shared_base", ApertureRegs),
        source("src_shared_limit", ApertureRegs),
        source("src_private_base", ApertureRegs),
        source("src_private_limit", ApertureRegs),
        source("src_pops_exiting_wave_id", PopsExitingWaveId),
        register("xnack_mask", 2, XnackMaskRegister),
        register("xnack_mask_lo", 1, XnackMaskRegister),
        register("xnack_mask_hi", 1, XnackMaskRegister),
        register("tba", 2, TrapBaseRegisters),
        register("tba_lo", 1, TrapBaseRegisters),
        register("tba_hi", 1, TrapBaseRegisters),
        register("tma", 2, TrapBaseRegisters),
        register("tma_lo", 1, TrapBaseRegisters),
        register("tma_hi", 1, TrapBaseRegisters),
    ];
    SPECIALS.iter().find(|special| special.name == name || special.name.strip_prefix("src_") == Some(name))
}
