//! The targets of a campaign.

use std::fmt;

use waveproof_sim::diagnostic::Diagnostic;
use waveproof_sim::target::{Target, Wave};

use crate::Result;

const DEFAULTS: [&str; 9] =
    ["gfx700", "gfx803", "gfx900", "gfx90a", "gfx942", "gfx950", "gfx1030", "gfx1100", "gfx1200"];

#[derive(Clone, Debug, Default)]
pub struct Targets {
    /// Without any, one or two of each generation.
    pub names: Vec<String>,
    /// Without it, each that a processor has.
    pub wave: Option<Wave>,
}

impl Targets {
    pub(crate) fn all(&self) -> Result<Vec<Target>> {
        let named = self.names.iter().map(|name| Target::new(name, self.wave).map_err(Diagnostic::new));
        let mut processors = named.collect::<Result<Vec<_>>>()?;
        if processors.is_empty() {
            processors.extend(DEFAULTS.iter().filter_map(|name| Target::new(name, None).ok()));
        }
        let waves = self.wave.map_or(vec![Wave::W32, Wave::W64], |wave| vec![wave]);
        Ok(processors.iter().flat_map(|target| waves.iter().filter_map(|&wave| target.with_wave(wave).ok())).collect())
    }
}

impl fmt::Display for Targets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&if self.names.is_empty() { "default".into() } else { self.names.join(",") })?;
        self.wave.map_or(Ok(()), |wave| write!(f, " in wave{}", wave.lanes()))
    }
}
