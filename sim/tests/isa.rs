//! What instructions compute. The cases are in `isa/*.txt`, one to a line, and every definition needs one.
//! `isa/forms.rs` tries every form.
//!
//! A case is `TARGETS | CODE | GIVEN | EXPECTED`, with ` ; ` between instructions and `/64` after a target for wave64.
//! A value is `REG=ALL_LANES`, `REG=LANE0,LANE1,..`, `REG@LANE=VALUE`, `REG=lane` for each lane's number, or
//! `SPACE:ADDRESS=WORD,WORD,..` in `global`, `lds`, lane 0's `scratch`, or the `attribute`s for an M0 of zero.
//! `event:NAME` expects the next event, with `_` for each space, and `event:NAME=LANE0,LANE1,..` its values too.
//! A lone instruction must change nothing but what is expected, and `-` gives or expects nothing.
//! `unknown` expects a refusal, and `undefined` a halt at what the target forbids.

#[path = "isa/division.rs"]
mod division;
#[path = "isa/forms.rs"]
mod forms;

use std::collections::BTreeSet;

use waveproof_sim::asm::{self, Module, TargetRequest};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::memory::{Emitted, Location};
use waveproof_sim::reg::Reg;
use waveproof_sim::run::{self, Outcome, Stopped};
use waveproof_sim::state::{State, parse_number, parse_range};
use waveproof_sim::target::{Target, Wave};
use waveproof_sim::uop::{Folding, Space};
use waveproof_sim::{isa, lift};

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
    let items = values.split_whitespace().filter(|&item| item != "-" && !item.starts_with("event:"));
    for (name, value) in items.map(|item| item.split_once('=').expect(item)) {
        if let Some((space, address)) = name.split_once(':').filter(|_| !name.contains('[')) {
            let space = match space {
                "global" => Space::Global,
                "lds" => Space::Lds,
                "scratch" => Space::Scratch,
                "attribute" => Space::Attribute,
                _ => panic!("no such space: {name}"),
            };
            let at = Location { space, bank: 0, address: number(address, 64) as u64 };
            let places = (0..).map(|n| Place::Memory(at.offset(4 * n)));
            words.extend(places.zip(value.split(',').map(|text| number(text, 32) as u32)));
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

fn check_events(events: &[Emitted], expected: &str) -> Result<(), String> {
    let expected: Vec<_> = expected.split_whitespace().filter_map(|item| item.strip_prefix("event:")).collect();
    let is_alike = |(emitted, item): (&Emitted, &&str)| {
        let (name, values) = item.split_once('=').unwrap_or((item, ""));
        let values = (0..).zip(values.split_terminator(',').map(|text| parse_number(text, 32).unwrap() as u32));
        emitted.event.to_string() == name.replace('_', " ")
            && (!item.contains('=') || values.eq(emitted.values.iter().copied()))
    };
    let is_right = events.len() == expected.len() && events.iter().zip(&expected).all(is_alike);
    if is_right { Ok(()) } else { Err(format!("the events are {events:x?}")) }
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
    check_events(&outcome.events, expected)?;
    let expected = words(expected, target.wave());
    let mut memory = state.memory.clone();
    outcome.state.memory.words().for_each(|(at, value, mask)| memory.set_word(at, value, mask));
    for &(place, wanted) in &expected {
        let got = match place {
            Place::Lane(reg, lane) => outcome.state.get(reg, lane),
            Place::Memory(at) => memory.word(at).0,
        };
        if got != wanted {
            return Err(format!("{place:?} is {got:#x}, not {wanted:#x}"));
        }
    }
    let regs = outcome.changed.iter().map(|&reg| Place::Lane(reg, 0));
    let stores = memory.words().filter(|&(at, value, _)| at.bank == 0 && value != state.memory.word(at).0);
    let is_expected = |changed: &Place| {
        expected.iter().any(|(place, _)| match (place, changed) {
            (Place::Lane(own, _), Place::Lane(reg, _)) => own == reg,
            _ => place == changed,
        })
    };
    match regs.chain(stores.map(|(at, ..)| Place::Memory(at))).find(|place| !is_expected(place)) {
        Some(place) if module.instructions.len() == 1 => Err(format!("{place:?} changed")),
        _ => Ok(()),
    }
}

/// Each line of a table, once for each of its targets.
fn cases(table: &str) -> impl Iterator<Item = (&str, Target, [&str; 3])> {
    table.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).flat_map(|line| {
        let [targets, code, given, expected] = line.split(" | ").map(str::trim).collect::<Vec<_>>()[..] else {
            panic!("not four columns: {line}")
        };
        targets.split_whitespace().map(move |name| {
            let target = Target::new(name.trim_end_matches("/64"), name.ends_with("/64").then_some(Wave::W64)).unwrap();
            (name, target, [code, given, expected])
        })
    })
}

fn check_all(table: &str) {
    let mut failures = Vec::new();
    for (name, target, case @ [code, given, _]) in cases(table) {
        for folding in [Folding::On, Folding::Off] {
            let failure = check(target, case, folding).err();
            failures.extend(failure.map(|why| format!("{name}, folding {folding:?}: {code} | {given}: {why}")));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// Whether the code is one instruction that uses no register and goes on to the next.
fn is_hint(module: &Module) -> bool {
    let is_idle =
        |it: lift::Single| it.control == lift::Control::Next && it.usage.reads.is_empty() && it.writes.is_empty();
    module.instructions.len() == 1 && lift::single(module, 0).is_ok_and(is_idle)
}

/// The definitions that a case exercises: those of the instructions without which it fails, or that of a hint which
/// is expected to do nothing. A refusal or a halt exercises none.
fn exercised(target: Target, [code, given, expected]: [&str; 3]) -> Vec<usize> {
    let code = code.replace(" ; ", "\n");
    let module = parse(target, &code).unwrap_or_else(|why| panic!("{target}: {code}: {why}"));
    let matters = |instruction: &&asm::Instruction| match expected {
        "unknown" | "undefined" => false,
        "-" => is_hint(&module),
        _ => {
            let (before, rest) = code.split_at(instruction.span.start);
            let after = rest.split_once('\n').map_or("", |(_, after)| after);
            check(target, [&format!("{before}s_nop 0\n{after}"), given, expected], Folding::On).is_err()
        }
    };
    module.instructions.iter().filter(matters).filter_map(|it| isa::definition_number(it.mnemonic, target)).collect()
}

#[test]
fn every_definition_has_a_case() {
    let cases = TABLES.iter().flat_map(|table| cases(table));
    let mut seen: BTreeSet<_> = cases.flat_map(|(_, target, case)| exercised(target, case)).collect();
    let missing: Vec<_> = Target::representatives()
        .flat_map(|target| asm::mnemonics(target).into_iter().map(move |mnemonic| (target, mnemonic)))
        .filter(|&(target, mnemonic)| isa::definition_number(mnemonic, target).is_some_and(|it| seen.insert(it)))
        .map(|(target, mnemonic)| format!("{mnemonic} on {target}"))
        .collect();
    assert!(missing.is_empty(), "no case exercises the definitions of:\n{}", missing.join("\n"));
}

macro_rules! families {
    ($($name:ident)*) => {
        const TABLES: &[&str] = &[$(include_str!(concat!("isa/", stringify!($name), ".txt"))),*];
        $(
            #[test]
            fn $name() {
                check_all(include_str!(concat!("isa/", stringify!($name), ".txt")));
            }
        )*
    };
}

families!(
    scalar logic integers halves floats comparisons min_max conversions lanes control hints graphics matrices
    memory buffers lds addresses scalar_atomics atomics lds_atomics
);
