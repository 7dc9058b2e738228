//! The registers that say which inputs a pixel shader gets, and in which VGPRs.

use waveproof_ir::abi::PixelInputs;
use waveproof_sim::asm::{Settings, setting};

use super::{Before, Obligation};
use crate::Assembly;

/// Each register's name, its address, and its key in PAL's metadata from version 3.
const ENABLED: (&str, u64, &str) = ("SPI_PS_INPUT_ENA", 0x286cc, ".spi_ps_input_ena");
const ALLOCATED: (&str, u64, &str) = ("SPI_PS_INPUT_ADDR", 0x286d0, ".spi_ps_input_addr");
/// PAL's names for their bits, from bit 0.
#[rustfmt::skip]
const INPUTS: [&str; 16] = [
    "persp_sample", "persp_center", "persp_centroid", "persp_pull_model", "linear_sample", "linear_center",
    "linear_centroid", "line_stipple_tex", "pos_x_float", "pos_y_float", "pos_z_float", "pos_w_float", "front_face",
    "ancillary", "sample_coverage", "pos_fixed_pt",
];

/// Against assembly they must match, like all of a driver's registers.
pub fn against_ir(before: Before, after: Assembly) -> Option<Obligation> {
    let Before::Ir(ir) = before else { return None };
    let (wanted, config) = (PixelInputs::of(ir.function)?, &after.function.config);
    let [enabled, allocated] = [ENABLED, ALLOCATED].map(|register| read(config, register));
    let (enabled, allocated) = (enabled?, allocated?);
    // An input that has room after the last one that is used moves no other.
    let up_to_last = u32::MAX.checked_shr(wanted.used.leading_zeros()).unwrap_or(0);
    // Hardware hangs without any weights. Mesa's drivers add to the enabled inputs, as far as they are allocated.
    let is_placed = (allocated ^ wanted.allocated) & up_to_last == 0 && PixelInputs::has_weights(allocated);
    let is_filled = enabled & wanted.used == wanted.used && enabled & !allocated == 0;
    let has_weights = PixelInputs::has_weights(enabled) || wanted.allocated != wanted.used && wanted.is_preset;
    let ((name, ..), value) = match (is_placed, is_filled && has_weights) {
        (false, _) => (ALLOCATED, allocated),
        (_, false) => (ENABLED, enabled),
        _ => return None,
    };
    Some(Obligation::Narrowed { field: name.into(), value: format!("{value:#x}") })
}

fn read(config: &Settings, (_, address, key): (&str, u64, &str)) -> Option<u32> {
    let by_name = || {
        let flags = config.get(".graphics_registers")?.get(key)?;
        Some(INPUTS.iter().zip(0..).map(|(name, bit)| u32::from(flags[format!(".{name}_ena")] == true) << bit).sum())
    };
    setting(config, &format!("register {address:#x}")).map(|value| value as u32).or_else(by_name)
}
