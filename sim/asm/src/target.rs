//! Processors, and the features in which they differ.

use std::fmt;

pub use waveproof_reg::Wave;

use crate::diagnostic::nearest;

/// The major version of a processor. CDNA is gfx9, and RDNA starts with gfx10.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Generation {
    Gfx6,
    Gfx7,
    Gfx8,
    Gfx9,
    Gfx10,
    Gfx11,
    Gfx12,
}

/// What a generation alone does not settle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// gfx908 and later CDNA: accumulation registers.
    Agprs,
    /// gfx90a and later CDNA.
    Cdna2,
    /// gfx942 and later CDNA.
    Cdna3,
    /// gfx950.
    Cdna4,
    /// gfx1030 and every later RDNA.
    Rdna2,
    /// SRAM ECC may be on, and then a d16 load clears the other half of its register.
    SramEcc,
    /// XNACK may be on, and then a clause of memory instructions is run again after a page fault.
    Xnack,
    /// The work-item's x, y and z all arrive in v0.
    PackedWorkItemIds,
    /// The hardware sets up scratch memory, and code reaches it without a buffer descriptor.
    ArchitectedScratch,
}

/// Processors that take the same instructions.
struct Isa {
    generation: Generation,
    features: &'static [Feature],
    /// Each `gfx` name, with its aliases after slashes. The first stands for them all.
    processors: &'static str,
}

/// In the order of the table of instruction forms, which writes runs of them as `gfx900..gfx950`.
const ISAS: &[Isa] = {
    use Feature::*;
    use Generation::*;
    const fn isa(generation: Generation, features: &'static [Feature], processors: &'static str) -> Isa {
        Isa { generation, features, processors }
    }
    const CDNA3: &[Feature] = &[Xnack, SramEcc, Agprs, Cdna2, Cdna3, PackedWorkItemIds, ArchitectedScratch];
    const RDNA3: &[Feature] = &[Rdna2, PackedWorkItemIds, ArchitectedScratch];
    &[
        isa(Gfx6, &[], "gfx600/tahiti/generic gfx601/pitcairn/verde gfx602/hainan/oland"),
        isa(Gfx7, &[], "gfx700/kaveri/generic-hsa gfx701/hawaii gfx702 gfx703/kabini/mullins gfx704/bonaire gfx705"),
        isa(Gfx8, &[], "gfx803/fiji/polaris10/polaris11 gfx801/carrizo gfx802/iceland/tonga gfx805/tongapro"),
        isa(Gfx8, &[Xnack], "gfx810/stoney"),
        isa(Gfx9, &[Xnack], "gfx9-generic"),
        isa(Gfx9, &[Xnack], "gfx900 gfx902 gfx909 gfx90c"),
        isa(Gfx9, &[Xnack], "gfx904"),
        isa(Gfx9, &[Xnack, SramEcc], "gfx906"),
        isa(Gfx9, &[Xnack, SramEcc, Agprs], "gfx908"),
        isa(Gfx9, &[Xnack, SramEcc, Agprs, Cdna2, PackedWorkItemIds], "gfx90a"),
        isa(Gfx9, CDNA3, "gfx9-4-generic"),
        isa(Gfx9, CDNA3, "gfx942"),
        isa(Gfx9, &[Xnack, SramEcc, Agprs, Cdna2, Cdna3, Cdna4, PackedWorkItemIds, ArchitectedScratch], "gfx950"),
        isa(Gfx10, &[Xnack], "gfx1010 gfx10-1-generic"),
        isa(Gfx10, &[Xnack], "gfx1011 gfx1012"),
        isa(Gfx10, &[Xnack], "gfx1013"),
        isa(Gfx10, &[Rdna2], "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic"),
        isa(Gfx11, RDNA3, "gfx1100 gfx1101 gfx1102 gfx1103 gfx11-generic"),
        isa(Gfx11, RDNA3, "gfx1150 gfx1151 gfx1152 gfx1153"),
        isa(Gfx12, RDNA3, "gfx1200 gfx1201 gfx12-generic"),
    ]
};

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
        let Isa { generation, features, processors } = ISAS[isa];
        let wave = if generation >= Generation::Gfx10 { Wave::W32 } else { Wave::W64 };
        let sram_ecc = (!features.contains(&Feature::SramEcc)).then_some(false);
        processors.split(' ').map(move |names| {
            let name = names.split_once('/').map_or(names, |(name, _)| name);
            // gfx801 is an APU, among processors without XNACK.
            let xnack = (!features.contains(&Feature::Xnack) && name != "gfx801").then_some(false);
            (Target { name, isa: isa as u8, wave, sram_ecc, xnack }, names)
        })
    }

    /// The same processor with another wave size, if it has that.
    pub fn with_wave(self, wave: Wave) -> Result<Target, String> {
        if wave == Wave::W32 && self.generation() < Generation::Gfx10 {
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

    pub fn generation(self) -> Generation {
        ISAS[self.isa()].generation
    }

    pub fn wave(self) -> Wave {
        self.wave
    }

    pub fn has(self, feature: Feature) -> bool {
        match feature {
            Feature::SramEcc => self.sram_ecc != Some(false),
            Feature::Xnack => self.xnack != Some(false),
            _ => ISAS[self.isa()].features.contains(&feature),
        }
    }

    /// How many numbered SGPRs an instruction can name.
    pub fn sgprs(self) -> u8 {
        match self.generation() {
            Generation::Gfx6 | Generation::Gfx7 => 104,
            Generation::Gfx8 | Generation::Gfx9 => 102,
            _ => 106,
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
