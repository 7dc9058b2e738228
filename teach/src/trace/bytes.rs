//! What each selector of `v_perm_b32` picks, found by running the instruction on marked bytes.

use std::fmt;
use std::sync::LazyLock;

use waveproof_sim::asm::{self, TargetRequest};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::reg::Reg;
use waveproof_sim::run;
use waveproof_sim::state::State;

/// Bytes 0 to 3 are the second source's, and 4 to 7 the first's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteSource {
    Byte(u8),
    /// Eight copies of this byte's top bit.
    Sign(u8),
    Constant(u8),
}

/// Indexed by selector.
pub fn byte_sources() -> &'static [ByteSource; 256] {
    static SOURCES: LazyLock<[ByteSource; 256]> = LazyLock::new(|| {
        // Its top bit is set, and it is not its own sign.
        const MARK: u8 = 0xa5;
        let unmarked = permute(0);
        let marked: [_; 8] = std::array::from_fn(|byte| permute(u64::from(MARK) << (8 * byte)));
        std::array::from_fn(|selector| match marked.iter().position(|run| run[selector] != unmarked[selector]) {
            Some(byte) if marked[byte][selector] == MARK => ByteSource::Byte(byte as u8),
            Some(byte) => ByteSource::Sign(byte as u8),
            None => ByteSource::Constant(unmarked[selector]),
        })
    });
    &SOURCES
}

/// The result for every selector, which is four in each lane of a wave64.
fn permute(bytes: u64) -> Vec<u8> {
    let request = TargetRequest { mcpu: Some("gfx900".into()), wave: None };
    let module = asm::parse(&Source::new("", "v_perm_b32 v0, v1, v2, v3"), &request).expect("gfx900 has it");
    let mut state = State::new(module.target.wave());
    state.set(Reg::V(1), (bytes >> 32) as u32);
    state.set(Reg::V(2), bytes as u32);
    (0..64).for_each(|lane| state.set_lane(Reg::V(3), lane, 0x0302_0100 + 0x0404_0404 * lane as u32));
    let outcome = run::run(&module, &module.functions[0], &state, run::Options::default()).expect("it is modelled");
    outcome.state.values(Reg::V(0)).into_iter().flat_map(u32::to_le_bytes).collect()
}

impl ByteSource {
    /// `sources` names the instruction's first two.
    pub fn display(self, sources: [&str; 2]) -> impl fmt::Display {
        let place = move |byte: u8| format!("{}.b{}", sources[usize::from(byte < 4)], byte % 4);
        fmt::from_fn(move |f| match self {
            ByteSource::Byte(byte) => f.write_str(&place(byte)),
            ByteSource::Sign(byte) => write!(f, "sign({})", place(byte)),
            ByteSource::Constant(value) => write!(f, "{value:#04x}"),
        })
    }
}
