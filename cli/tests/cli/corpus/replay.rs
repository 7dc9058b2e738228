//! Holds each difference that a report names against what `run` does on its counterexample.

use serde_json::{Value, json};

use crate::{Folder, Ran};

const FILES: [&str; 2] = ["before.s", "after.s"];
const SIDES: [&str; 2] = ["before", "after"];
/// More than any case takes that ends.
const MAX_STEPS: u32 = 2_000_000;
const PAGE_BYTES: u64 = 4096;

/// A word of memory, in a state file's terms.
#[derive(Debug)]
struct Word {
    space: &'static str,
    /// The barrier or the lane.
    bank: u64,
    address: u64,
}

/// What a difference is about.
#[derive(Debug)]
enum Subject {
    Register(String),
    Word(Word),
    /// Its place among the events, and its name if both sides have it there.
    Event(usize, Option<String>),
    Ending,
    Page(u64),
    Wait,
    /// Only the host sees this, as it lays out the arguments or loads the variables, so `run --state` cannot show it.
    Layout,
}

fn number(text: &str) -> Option<u64> {
    text.strip_prefix("0x").map_or(text.parse(), |hex| u64::from_str_radix(hex, 16)).ok()
}

impl Word {
    fn parse(what: &str) -> Option<Word> {
        let (space, rest) = what.split_once('[')?;
        let (address, bank) = rest.split_once(']')?;
        let (space, bank) = match (space, bank) {
            ("memory", "") => ("memory", "0"),
            ("lds", "") => ("lds", "0"),
            ("lds", _) => ("lds", bank.strip_prefix(" after barrier ")?),
            ("scratch", _) => ("scratch", bank.strip_prefix(" of lane ")?),
            _ => return None,
        };
        Some(Word { space, bank: number(bank)?, address: number(address)? })
    }

    /// Those of its bytes that a state has.
    fn bytes_in(&self, state: &Value) -> [Option<u8>; 4] {
        [0, 1, 2, 3].map(|byte| {
            state[self.space].as_object()?.iter().find_map(|(key, hex)| {
                let (start, bank) = key.split_once('@').unwrap_or((key, "0"));
                let offset = self.address.wrapping_add(byte).checked_sub(number(start)?)?;
                let digits = hex.as_str()?.as_bytes().chunks(2).nth(offset.try_into().ok()?)?;
                u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok().filter(|_| number(bank) == Some(self.bank))
            })
        })
    }
}

impl Subject {
    fn of(difference: &Value) -> Option<Subject> {
        let what = difference["what"].as_str()?;
        let is_layout = |field| what.starts_with(&format!("the {field} of argument "));
        let is_of_variable = ["the size of `", "the first value of byte "].iter().any(|start| what.starts_with(start));
        Some(if difference["before"] == "settled" {
            Subject::Wait
        } else if what == "the end" {
            Subject::Ending
        } else if what == "the number of arguments"
            || ["offset", "size", "kind"].into_iter().any(is_layout)
            || is_of_variable
        {
            Subject::Layout
        } else if let Some(word) = what.strip_prefix("the page of ") {
            Subject::Page(Word::parse(word)?.address / PAGE_BYTES)
        } else if let Some(event) = what.strip_prefix("event ") {
            let (place, name) = event.split_once(" (").map_or((event, None), |(place, name)| (place, Some(name)));
            let name = name.map(|name| name.trim_end_matches(')').to_owned());
            Subject::Event(place.parse::<usize>().ok()?.checked_sub(1)?, name)
        } else if what.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            Subject::Register(what.to_owned())
        } else {
            Subject::Word(Word::parse(what)?)
        })
    }
}

pub struct Replay<'a> {
    report: &'a Value,
    folder: Folder,
    /// The sides that are assembly. `run` takes neither IR nor a rule.
    sides: Vec<usize>,
}

impl<'a> Replay<'a> {
    /// `state` is the file that `--save` wrote.
    pub fn new(report: &'a Value, code: [Option<String>; 2], state: Vec<u8>) -> Replay<'a> {
        let folder = Folder::with(&[]);
        folder.write("found.json", state);
        let write = |(side, code): (usize, Option<String>)| {
            folder.write(FILES[side], code?);
            Some(side)
        };
        let sides = code.into_iter().enumerate().filter_map(write).collect();
        Replay { report, folder, sides }
    }

    pub fn check(&self) -> Result<(), String> {
        let differences = self.report["differences"].as_array().filter(|all| !all.is_empty());
        let differences = differences.ok_or("it names no difference")?;
        if let Some(same) = differences.iter().find(|it| it["before"] == it["after"]) {
            return Err(format!("{same} is no difference"));
        }
        self.sides.iter().try_for_each(|&side| self.check_side(side, differences))
    }

    fn run(&self, side: usize, flags: &str) -> Ran {
        self.folder.waveproof(&format!("run {} --state found.json --max-steps {MAX_STEPS} --json {flags}", FILES[side]))
    }

    fn check_side(&self, side: usize, differences: &[Value]) -> Result<(), String> {
        let subjects = differences.iter().map(|it| Subject::of(it).ok_or(format!("{it} is of no known kind")));
        let subjects = subjects.collect::<Result<Vec<_>, _>>()?;
        let print = |subject: &Subject| match subject {
            Subject::Register(name) => Some(format!("--print {name} ")),
            _ => None,
        };
        let mut prints: Vec<String> = subjects.iter().filter_map(print).collect();
        prints.dedup();
        let whole = self.run(side, "");
        let printed = (!prints.is_empty()).then(|| self.run(side, &prints.concat()));
        for (subject, difference) in subjects.iter().zip(differences) {
            let ran = printed.as_ref().filter(|_| matches!(subject, Subject::Register(_))).unwrap_or(&whole);
            if self.shows(side, ran, subject, difference) != Some(true) {
                return Err(format!("{difference}, but {} gives {}{}", FILES[side], ran.stdout, ran.stderr));
            }
        }
        Ok(())
    }

    /// Whether a side's run is as a difference says. `None` is as bad as `false`.
    fn shows(&self, side: usize, ran: &Ran, subject: &Subject, difference: &Value) -> Option<bool> {
        let (said, lane) = (difference[SIDES[side]].as_str()?, difference["lane"].as_u64());
        let ended = (ran.exit == 0).then(|| ran.json());
        let is_said = |value: &Value| Some(number(value.as_str()?)? == number(said)?);
        match subject {
            Subject::Register(name) => {
                let value = &ended?["state"][name];
                is_said(lane.map_or(value, |lane| &value[lane as usize]))
            }
            Subject::Word(word) => {
                let written = word.bytes_in(&ended?["state"]);
                if said == "not written" || said.starts_with("written at ") {
                    return Some(written.iter().any(Option::is_some) == (said != "not written"));
                }
                let given = word.bytes_in(&self.report["counterexample"]);
                let bytes = std::array::from_fn(|byte| written[byte].or(given[byte]).unwrap_or(0));
                Some(u64::from(u32::from_le_bytes(bytes)) == number(said)?)
            }
            Subject::Event(place, None) => {
                Some(ended?["state"]["events"][place]["event"].as_str().unwrap_or("absent") == said)
            }
            Subject::Event(place, Some(name)) => {
                let event = &ended?["state"]["events"][place];
                let value = &event["lanes"][lane?.to_string()];
                Some(event["event"] == *name && if said == "absent" { value.is_null() } else { is_said(value)? })
            }
            Subject::Ending => self.ends_as(side, ran, said),
            Subject::Page(_) if said == "untouched" => Some(ended.is_some()),
            Subject::Page(page) => {
                let (_, rest) = ran.stderr.split_once(&format!("{}: the address ", said.strip_prefix("read at ")?))?;
                Some(ran.exit == 2 && number(rest.split_once(" is not mapped")?.0)? / PAGE_BYTES == *page)
            }
            Subject::Wait if said == "settled" => Some(ended.is_some()),
            Subject::Wait => Some(ended?["warnings"].as_array()?.contains(&self.report["reason"])),
            Subject::Layout => Some(ended.is_some()),
        }
    }

    fn ends_as(&self, side: usize, ran: &Ran, said: &str) -> Option<bool> {
        if let Some(fault) = said.strip_prefix("undefined (") {
            return Some(ran.exit == 2 && ran.stderr.contains(fault.strip_suffix(')')?));
        }
        if said.starts_with("never reached from ") {
            return Some(ran.exit == 3 && ran.stdout.contains("still running"));
        }
        if ran.exit != 0 || said == "reached" {
            return Some(ran.exit == 0);
        }
        // Only `trace` shows which instruction came last.
        let trace = self.folder.waveproof(&format!("trace {} --state found.json --json", FILES[side]));
        let steps = (trace.exit == 0).then(|| trace.json()["steps"].take())?;
        let ending = match steps.as_array()?.last()?["instruction"].as_str()?.split_whitespace().next()? {
            "s_endpgm" => "s_endpgm",
            "s_setpc_b64" => "a return",
            _ => "the last instruction",
        };
        Some(ending == said)
    }
}

#[test]
fn a_difference_that_run_does_not_show_fails() {
    let code = |n| format!("; waveproof: --mcpu gfx900\nv_mov_b32 v1, {n}\nds_write_b32 v0, v1\ns_barrier\n");
    let replays = |what: &str, lane: Option<u8>, before: &str, after: &str| {
        let difference = json!({ "what": what, "lane": lane, "before": before, "after": after });
        let report = json!({ "reason": "", "counterexample": {}, "differences": [difference] });
        Replay::new(&report, [Some(code(1)), Some(code(2))], r#"{"exec": 1}"#.into()).check().is_ok()
    };
    assert!(replays("v1", Some(0), "0x1", "0x2") && replays("lds[0x0]", None, "0x1", "0x2"));
    for (what, lane, before, after) in [
        ("v1", Some(0), "0x1", "0x3"),
        ("v1", Some(1), "0x1", "0x2"),
        ("lds[0x0]", None, "0x2", "0x1"),
        ("lds[0x0] after barrier 1", None, "0x1", "0x2"),
        ("lds[0x0]", None, "not written", "written at after.s:3:1"),
        ("event 1", None, "barrier", "absent"),
        ("the end", None, "the last instruction", "s_endpgm"),
        ("the end", None, "the last instruction", "undefined (after.s:3:1: a fault)"),
        ("the end", None, "reached", "never reached from after.s:3:1"),
        ("the page of memory[0x0]", None, "untouched", "read at after.s:3:1"),
        ("v1", None, "settled", "in flight"),
        ("a new kind", None, "0x1", "0x2"),
    ] {
        assert!(!replays(what, lane, before, after), "{what} is not {before} before and {after} after");
    }
}
