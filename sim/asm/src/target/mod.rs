//! Processors, and the features in which they differ.
//!
//! Code asks a target for a [`Feature`] or for one of its `parameters`, and never for its generation or its name.

mod feature;
mod parameters;
mod table;

use std::fmt;

pub use waveproof_reg::Wave;

pub use self::feature::Feature;
pub use self::parameters::BufferFields;
pub use self::table::Generation;
use self::table::{ISAS, exceptions};
use crate::diagnostic::nearest;

/// A processor and a wave size that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    name: &'static str,
    isa: u8,
    wave: Wave,
    /// `None` where the processor has the choice and the target id leaves it open, so that code must work either way.
    sram_ecc: Option<bool>,
    xnack: Option<bool>,
}

impl Target {
    /// How many distinct instruction sets there are.
    pub(crate) const ISAS: usize = ISAS.len();

    /// Looks up one of LLVM's processor names or aliases, or a target id such as `gfx90a:xnack-`. Without `wave`, the
    /// processor's default applies.
    pub fn new(mcpu: &str, wave: Option<Wave>) -> Result<Target, String> {
        let mcpu = mcpu.to_ascii_lowercase();
        // Code objects before version 4 write `gfx906+xnack`.
        let (name, settings) = mcpu.split_at(mcpu.find([':', '+']).unwrap_or(mcpu.len()));
        let candidates = ISAS.iter().enumerate().filter(|(_, isa)| isa.processors.contains(name));
        let mut processors = candidates.flat_map(|(isa, _)| Target::of_isa(isa));
        let found = processors.find(|(_, names)| names.split('/').any(|known| known == name));
        let (bare, _) = found.ok_or_else(|| unknown_processor(name))?;
        let mut target = bare;
        let is_old = settings.starts_with('+');
        if is_old {
            (target.sram_ecc, target.xnack) = (Some(false), Some(false));
        }
        for setting in settings.split(if is_old { '+' } else { ':' }).skip(1) {
            match (setting, is_old) {
                ("sramecc+" | "sramecc-", false) | ("sram-ecc", true) => {
                    target.sram_ecc = Some(!setting.ends_with('-'))
                }
                ("xnack+" | "xnack-", false) | ("xnack", true) => target.xnack = Some(!setting.ends_with('-')),
                _ => {
                    return Err(format!(
                        "unknown target feature `{setting}`: expected `xnack` or `sramecc`, and + or -"
                    ));
                }
            }
        }
        // As in llc, a setting means nothing on a processor that lacks the feature.
        (target.sram_ecc, target.xnack) = (bare.sram_ecc.or(target.sram_ecc), bare.xnack.or(target.xnack));
        target.with_wave(wave.unwrap_or(target.wave))
    }

    /// Every processor, with its default wave size.
    pub fn all() -> impl Iterator<Item = Target> {
        (0..Target::ISAS).flat_map(Target::of_isa).map(|(target, _)| target)
    }

    /// One processor for each distinct instruction set, oldest first.
    pub fn representatives() -> impl Iterator<Item = Target> {
        (0..Target::ISAS).filter_map(|isa| Target::of_isa(isa).next()).map(|(target, _)| target)
    }

    /// The processors of an instruction set, each with all its names.
    fn of_isa(isa: usize) -> impl Iterator<Item = (Target, &'static str)> {
        let (features, processors) = (&ISAS[isa].features, ISAS[isa].processors);
        let wave = if features.has(Feature::Wave32) { Wave::W32 } else { Wave::W64 };
        processors.split(' ').map(move |names| {
            let name = names.split_once('/').map_or(names, |(name, _)| name);
            let open = Target { name, isa: isa as u8, wave, sram_ecc: None, xnack: None };
            let [sram_ecc, xnack] = [Feature::SramEcc, Feature::Xnack].map(|it| (!open.has(it)).then_some(false));
            (Target { sram_ecc, xnack, ..open }, names)
        })
    }

    /// The same processor with another wave size, if it has that.
    pub fn with_wave(self, wave: Wave) -> Result<Target, String> {
        if wave == Wave::W32 && !self.has(Feature::Wave32) {
            return Err(format!("{self} has no wave32: that came with gfx10"));
        }
        Ok(Target { wave, ..self })
    }

    /// The `gfx` name.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// What [`Target::new`] takes to give this processor, with its features, again.
    pub fn id(self) -> String {
        let (bare, _) = Target::of_isa(self.isa()).find(|(it, _)| it.name == self.name).expect("it came from there");
        let setting = |name: &str, own: Option<bool>, default: Option<bool>| match own {
            Some(is_on) if own != default => format!(":{name}{}", if is_on { '+' } else { '-' }),
            _ => String::new(),
        };
        let (sram_ecc, xnack) =
            (setting("sramecc", self.sram_ecc, bare.sram_ecc), setting("xnack", self.xnack, bare.xnack));
        format!("{}{sram_ecc}{xnack}", self.name)
    }

    /// Whether SRAM ECC is on, if that is known.
    pub fn sram_ecc(self) -> Option<bool> {
        self.sram_ecc
    }

    /// With the settings that it leaves open taken from another id of the processor. `None` if the two disagree.
    pub(crate) fn narrowed_by(self, other: Target) -> Option<Target> {
        let agree = |a: Option<bool>, b: Option<bool>| a.zip(b).is_none_or(|(a, b)| a == b);
        (self.name == other.name && agree(self.sram_ecc, other.sram_ecc) && agree(self.xnack, other.xnack))
            .then(|| Target { sram_ecc: self.sram_ecc.or(other.sram_ecc), xnack: self.xnack.or(other.xnack), ..self })
    }

    /// With XNACK off, unless the target id has it on.
    pub(crate) fn without_xnack(self) -> Target {
        Target { xnack: self.xnack.or(Some(false)), ..self }
    }

    /// The place of its instruction set among [`Target::representatives`].
    pub(crate) fn isa(self) -> usize {
        self.isa.into()
    }

    /// For naming targets, as a rule does. What a target does follows from its features.
    pub fn generation(self) -> Generation {
        ISAS[self.isa()].generation
    }

    pub fn wave(self) -> Wave {
        self.wave
    }

    #[inline]
    pub fn has(self, feature: Feature) -> bool {
        match feature {
            Feature::SramEcc if self.sram_ecc == Some(false) => false,
            Feature::Xnack if self.xnack == Some(false) => false,
            _ => ISAS[self.isa()].features.has(feature) || exceptions(feature).contains(&self.name),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

fn unknown_processor(name: &str) -> String {
    if matches!(name, "gfx1250" | "gfx1251") {
        return format!("{name} is not supported yet");
    }
    match nearest(name, ISAS.iter().flat_map(|isa| isa.processors.split([' ', '/']))) {
        Some(known) => format!("unknown processor `{name}`: did you mean `{known}`?"),
        None => format!("unknown processor `{name}`: expected one of LLVM's names, such as gfx900 or gfx1100"),
    }
}
