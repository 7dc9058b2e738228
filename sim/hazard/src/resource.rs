//! What instructions contend for: registers, and a few other things.

use waveproof_reg::Reg;
use waveproof_reg::bit_set::{BitSet, Member};

/// A bit of [`ResourceSet`]. Scalar registers have the numbers that encodings give them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Resource(u16);

const NAMED: [(u16, Reg); 8] = [
    (106, Reg::VccLo),
    (107, Reg::VccHi),
    (124, Reg::M0),
    (125, Reg::Scc),
    (126, Reg::ExecLo),
    (127, Reg::ExecHi),
    (640, Reg::FlatScratchLo),
    (641, Reg::FlatScratchHi),
];

impl Resource {
    /// For a hazard that involves no register.
    pub const WAVE: Resource = Resource(642);
    /// Whichever registers the caller was loading.
    pub const CALLERS: Resource = Resource(643);
    /// Memory that other waves can see, as read and as written.
    pub const LOADED: Resource = Resource(644);
    pub const STORED: Resource = Resource(645);
    /// The wave's own scratch memory, as written.
    pub const SCRATCH: Resource = Resource(646);
    /// LDS, as a load fills it.
    pub const FILLED: Resource = Resource(647);

    /// The register that a `hwreg(..)` field names.
    pub fn hardware(field: i64) -> Resource {
        Resource(704 + (field & 63) as u16)
    }

    pub fn of(reg: Reg) -> Option<Resource> {
        Some(Resource(match reg {
            Reg::S(n) => n.into(),
            Reg::Ttmp(n) => 108 + u16::from(n),
            Reg::V(n) => 128 + u16::from(n),
            Reg::A(n) => 384 + u16::from(n),
            _ => NAMED.iter().find(|&&(_, named)| named == reg)?.0,
        }))
    }

    pub fn reg(self) -> Option<Reg> {
        match self.0 {
            n @ 0..106 => Some(Reg::S(n as u8)),
            n @ 108..124 => Some(Reg::Ttmp((n - 108) as u8)),
            n @ 128..384 => Some(Reg::V((n - 128) as u8)),
            n @ 384..640 => Some(Reg::A((n - 384) as u8)),
            n => NAMED.iter().find(|&&(number, _)| number == n).map(|&(_, reg)| reg),
        }
    }
}

impl Member for Resource {
    fn bit(self) -> usize {
        self.0.into()
    }

    fn of_bit(bit: usize) -> Option<Resource> {
        Some(Resource(bit as u16))
    }
}

pub(super) type ResourceSet = BitSet<Resource>;

impl Resource {
    /// With VCC and the trap temporaries.
    pub(super) const SGPRS: ResourceSet = ResourceSet::span(0..124);
    /// Also M0 and EXEC.
    pub(super) const SCALARS: ResourceSet = ResourceSet::span(0..128);
    pub(super) const VCC: ResourceSet = ResourceSet::span(106..108);
    pub(super) const M0: ResourceSet = ResourceSet::span(124..125);
    pub(super) const SCC: ResourceSet = ResourceSet::span(125..126);
    pub(super) const EXEC: ResourceSet = ResourceSet::span(126..128);
    /// With the accumulation registers.
    pub(super) const VGPRS: ResourceSet = ResourceSet::span(128..640);
    pub(super) const AGPRS: ResourceSet = ResourceSet::span(384..640);
    pub(super) const WHOLE_WAVE: ResourceSet =
        ResourceSet::span(Resource::WAVE.0 as usize..Resource::WAVE.0 as usize + 1);
    /// s30 and s31 come from the call itself, and s32 is the stack pointer.
    pub(super) const CALL_FRAME: ResourceSet = ResourceSet::span(30..33);

    pub(super) fn all(regs: impl IntoIterator<Item = Reg>) -> ResourceSet {
        regs.into_iter().filter_map(Resource::of).collect()
    }

    /// With the other register of each aligned pair.
    pub(super) fn pairs(resources: ResourceSet) -> ResourceSet {
        resources.iter().flat_map(|Resource(n)| [Resource(n), Resource(n ^ 1)]).collect()
    }
}
