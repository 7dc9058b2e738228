//! Processors, and the features in which they differ.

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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wave {
    W32,
    W64,
}

impl Wave {
    pub fn lanes(self) -> usize {
        match self {
            Wave::W32 => 32,
            Wave::W64 => 64,
        }
    }

    /// How many registers a lane mask takes.
    pub fn mask_words(self) -> usize {
        self.lanes() / 32
    }

    /// The mask with every lane's bit set.
    pub fn all_lanes(self) -> u64 {
        u64::MAX >> (64 - self.lanes())
    }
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
    /// With SRAM ECC, a d16 load clears the other half of its register.
    SramEcc,
    /// The work-item's x, y and z all arrive in v0.
    PackedWorkItemIds,
    /// The hardware sets up scratch memory, and code reaches it without a buffer descriptor.
    ArchitectedScratch,
}

/// A processor and a wave size that it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Target {
    generation: Generation,
    wave: Wave,
}

impl Target {
    /// Looks up one of LLVM's processor names or aliases. Without `wave`, the processor's default applies.
    pub fn new(_mcpu: &str, _wave: Option<Wave>) -> Result<Target, String> {
        todo!()
    }

    /// The `gfx` name.
    pub fn name(self) -> &'static str {
        todo!()
    }

    pub fn generation(self) -> Generation {
        self.generation
    }

    pub fn wave(self) -> Wave {
        self.wave
    }

    pub fn has(self, _feature: Feature) -> bool {
        todo!()
    }

    /// How many numbered SGPRs an instruction can name.
    pub fn sgprs(self) -> u8 {
        todo!()
    }
}
