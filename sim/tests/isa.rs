//! What instructions compute. The cases are in `isa/*.txt`, one to a line, and `isa/forms.rs` tries every form.
//!
//! A case is `TARGETS | CODE | GIVEN | EXPECTED`, with ` ; ` between instructions and `/64` after a target for wave64.
//! A value is `REG=ALL_LANES`, `REG=LANE0,LANE1,..`, `REG@LANE=VALUE`, `REG=lane` for each lane's number, or
//! `global:ADDRESS=WORD` and `lds:ADDRESS=WORD`. A lone instruction must change no register but those expected.
//! `-` gives nothing, `unknown` expects a refusal, and `undefined` a halt at what the target forbids.

#[path = "isa/division.rs"]
mod division;
#[path = "isa/forms.rs"]
mod forms;

use waveproof_sim::asm::{self, Module, TargetRequest};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::memory::Location;
use waveproof_sim::reg::Reg;
use waveproof_sim::run::{self, Outcome, Stopped};
use waveproof_sim::state::{State, parse_number, parse_range};
use waveproof_sim::target::{Target, Wave};
use waveproof_sim::uop::{Folding, Space};

fn parse(target: Target, code: &str) -> Result<Module, String> {
    let request = TargetRequest::from(target);
    asm::parse(&Source::new("case", code), &request).map_err(|error| error.message().to_owned())
}

fn run(module: &Module, state: &State, folding: Folding) -> Result<Outcome, Stopped> {
    run::run(module, &module.functions[0], state, run::Options { folding, step_limit: 1000 })
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Place {
    Lane(Reg, usize),
    Memory(Location),
}

/// The words that a list of values names.
fn words(values: &str, wave: Wave) -> Vec<(Place, u32)> {
    let number = |text: &str, bits: u32| parse_number(text, bits).unwrap();
    let mut words = Vec::new();
    for (name, value) in
        values.split_whitespace().filter(|&item| item != "-").map(|item| item.split_once('=').expect(item))
    {
        if let Some((space, address)) = name.split_once(':').filter(|_| !name.contains('[')) {
            let space = if space == "lds" { Space::Lds } else { Space::Global };
            let at = Location { space, bank: 0, address: number(address, 64) as u64 };
            words.push((Place::Memory(at), number(value, 32) as u32));
            continue;
        }
        let (name, first) = name.split_once('@').map_or((name, None), |(name, lane)| (name, lane.parse().ok()));
        let range = parse_range(name, wave).unwrap();
        let lanes: Vec<String> = match value {
            "lane" => (0..wave.lanes()).map(|lane| lane.to_string()).collect(),
            _ if first.is_some() || value.contains(',') => value.split(',').map(str::to_owned).collect(),
            _ => vec![value.to_owned(); wave.lanes()],
        };
        for (text, lane) in lanes.iter().zip(first.unwrap_or(0)..) {
            let value = number(text, 32 * u32::from(range.count));
            words.extend(range.regs().zip(0..).map(|(reg, n)| (Place::Lane(reg, lane), (value >> (32 * n)) as u32)));
        }
    }
    words
}

fn check(target: Target, [code, given, expected]: [&str; 3], folding: Folding) -> Result<(), String> {
    let module = parse(target, &code.replace(" ; ", "\n"))?;
    let mut state = State::new(target.wave());
    for (place, value) in words(given, target.wave()) {
        match place {
            Place::Lane(reg, lane) => state.set_lane(reg, lane, value),
            Place::Memory(at) => state.memory.write(at, &value.to_le_bytes()),
        }
    }
    let outcome = match (run(&module, &state, folding), expected) {
        (Err(stopped), "unknown") if !stopped.is_invalid => return Ok(()),
        (Err(stopped), "undefined") if stopped.is_invalid => return Ok(()),
        (Ok(_), "unknown" | "undefined") => return Err("it ran".into()),
        (result, _) => result.map_err(|stopped| stopped.reason)?,
    };
    let expected = words(expected, target.wave());
    for &(place, wanted) in &expected {
        let got = match place {
            Place::Lane(reg, lane) => outcome.state.get(reg, lane),
            Place::Memory(at) => outcome.state.memory.word(at).0,
        };
        if got != wanted {
            return Err(format!("{place:?} is {got:#x}, not {wanted:#x}"));
        }
    }
    let is_expected = |reg: &Reg| expected.iter().any(|(place, _)| matches!(place, Place::Lane(own, _) if own == reg));
    match outcome.changed.iter().find(|reg| !is_expected(reg)) {
        Some(reg) if module.instructions.len() == 1 => Err(format!("{reg} changed")),
        _ => Ok(()),
    }
}

fn check_all(cases: &str) {
    let mut failures = Vec::new();
    for line in cases.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let [targets, code, given, expected] = line.split(" | ").map(str::trim).collect::<Vec<_>>()[..] else {
            panic!("not four columns: {line}")
        };
        for name in targets.split_whitespace() {
            let target = Target::new(name.trim_end_matches("/64"), name.ends_with("/64").then_some(Wave::W64)).unwrap();
            for folding in [Folding::On, Folding::Off] {
                let failure = check(target, [code, given, expected], folding).err();
                failures.extend(failure.map(|why| format!("{name}, folding {folding:?}: {code} | {given}: {why}")));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

macro_rules! families {
    ($($name:ident)*) => {$(
        #[test]
        fn $name() {
            check_all(include_str!(concat!("isa/", stringify!($name), ".txt")));
        }
    )*};
}

families!(scalar integers halves floats lanes memory addresses control);
