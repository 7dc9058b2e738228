//! The two sizes of a wave.

/// How many lanes a wave has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wave {
    W32,
    W64,
}

impl Wave {
    #[inline]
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
