//! Damages sample texts at random, and feeds them to a reader that must neither panic nor hang.
//!
//! A text that gets a new answer becomes a sample itself, so the damage adds up and reaches deep into the reader.

use std::collections::HashSet;
use std::ops::Range;
use std::panic::{self, RefUnwindSafe};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use waveproof_sim::diagnostic::{Diagnostic, Source};

const MAX_TEXT_BYTES: usize = 8 << 10;
const MAX_SAMPLES: usize = 4000;
/// Beyond this, new messages are old ones with other quotations, and their texts would crowd out the valid ones.
const MAX_KINDS_OF_ERROR: usize = 400;
/// Only a long run looks at the clock.
const HANG: Duration = Duration::from_secs(120);
const MARKS: &[&str] = &[
    "", " ", "\t", "\n", "\r\n", "\r", "\0", ",", ":", "::", ";", "[", "]", "(", ")", "{", "}", "<", ">", "|", "-",
    "=", "\"", "\\", "/*", "*/", "@", "%", "#", "!", ".", "é", "\u{a0}", "\u{feff}", "😀",
];
const NUMBERS: &str = "0 1 2 3 -1 7 31 32 33 63 64 65 127 128 129 255 256 4096 65535 65536 2147483647 -2147483648 \
    4294967295 4294967296 9223372036854775807 -9223372036854775808 18446744073709551615 0xffffffffffffffff \
    340282366920938463463374607431768211455 1.5 1e999";

/// Tries `count` texts or, if `FUZZ_SECONDS` is set, as many as fit that time. `FUZZ_SEED` picks other texts.
pub fn fuzz(samples: Vec<String>, count: usize, read: impl Fn(&Source) -> Result<(), Diagnostic> + RefUnwindSafe) {
    let setting = |name| std::env::var(name).ok().map(|number| number.parse::<u64>().expect(name));
    let deadline = setting("FUZZ_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let current = Arc::new(Mutex::new((0, Source::new("", ""))));
    deadline.inspect(|_| watch(&current));
    let mut mutator = Mutator { samples, rng: SeedableRng::seed_from_u64(setting("FUZZ_SEED").unwrap_or(0)) };
    let (mut answers, mut tried, mut accepted) = (HashSet::new(), 0, 0);
    while deadline.map_or(tried < count, |deadline| Instant::now() < deadline) {
        let source = Source::new("fuzz", &mutator.damaged());
        *current.lock().unwrap() = (tried, source.clone());
        let answer = panic::catch_unwind(|| read(&source).map_err(|error| (error.render(false), error)))
            .unwrap_or_else(|_| panic!("this text makes the reader panic:\n{:?}", source.text()));
        (tried, accepted) = (tried + 1, accepted + usize::from(answer.is_ok()));
        let is_new = match answer {
            Ok(()) => accepted % 16 == 0,
            // Messages differ endlessly in their numbers and in what they quote.
            Err((_, error)) => {
                let own_words = error.message().split(['`', '"']).step_by(2).flat_map(str::chars);
                answers.len() < MAX_KINDS_OF_ERROR
                    && answers.insert(own_words.filter(char::is_ascii_alphabetic).take(40).collect::<String>())
            }
        };
        if is_new {
            mutator.keep(source.text());
        }
    }
    println!("{tried} texts: {accepted} accepted, and {} kinds of error", answers.len());
    assert!(accepted > tried / 50 && answers.len() > 5, "the texts do not reach far enough into the reader");
}

/// Ends the process, and shows the current text, if that stays the same for too long.
fn watch(current: &Arc<Mutex<(usize, Source)>>) {
    let (current, mut last) = (Arc::downgrade(current), None);
    std::thread::spawn(move || {
        while let Some((number, source)) = current.upgrade().map(|current| current.lock().unwrap().clone()) {
            if last.replace(number) == Some(number) {
                eprintln!("this text makes the reader hang:\n{:?}", source.text());
                std::process::exit(1);
            }
            std::thread::sleep(HANG);
        }
    });
}

struct Mutator {
    samples: Vec<String>,
    rng: Xoshiro256PlusPlus,
}

impl Mutator {
    /// The first half of a full pool stays, so that it cannot drift away from valid texts.
    fn keep(&mut self, text: &str) {
        match self.samples.len() {
            ..MAX_SAMPLES => self.samples.push(text.to_owned()),
            _ => self.samples[self.rng.random_range(MAX_SAMPLES / 2..MAX_SAMPLES)] = text.to_owned(),
        }
    }

    fn damaged(&mut self) -> String {
        let Mutator { samples, rng } = self;
        // The older a sample, the sounder it is, and the more often it is taken.
        let oldest = rng.random_range(1..=samples.len());
        let mut text = samples[..oldest].choose(rng).unwrap().clone();
        for _ in 0..*[1, 1, 1, 2, 2, 4].choose(rng).unwrap() {
            let unit = *[Unit::Bytes, Unit::Word, Unit::Word, Unit::Number, Unit::Line].choose(rng).unwrap();
            let place = unit.pick(&text, rng);
            let piece = match (unit, rng.random_range(0..8)) {
                (_, 0) => MARKS.choose(rng).unwrap().to_string(),
                (_, 1) => text[place.clone()].repeat(*[0, 2, 3, 300].choose(rng).unwrap()),
                (Unit::Number, _) => NUMBERS.split(' ').collect::<Vec<_>>().choose(rng).unwrap().to_string(),
                (_, 2..5) => text[unit.pick(&text, rng)].to_owned(),
                _ => samples.choose(rng).map(|other| other[unit.pick(other, rng)].to_owned()).unwrap(),
            };
            let end = if unit == Unit::Line && rng.random() { place.start } else { place.end };
            text.replace_range(place.start..end, &piece);
            text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
        }
        text
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Unit {
    Bytes,
    Word,
    Number,
    Line,
}

impl Unit {
    /// The first such unit at or after a random place.
    fn pick(self, text: &str, rng: &mut Xoshiro256PlusPlus) -> Range<usize> {
        let at = text.floor_char_boundary(rng.random_range(0..=text.len()));
        let belongs = match self {
            Unit::Bytes => return at..text.floor_char_boundary(at + rng.random_range(0..4)),
            Unit::Word => |c: char| c.is_alphanumeric() || "_.%@".contains(c),
            Unit::Number => |c: char| c.is_ascii_digit(),
            Unit::Line => |c: char| c != '\n',
        };
        let inside = text[at..].find(belongs).map_or(text.len(), |gap| at + gap);
        let end = text.len() - text[inside..].trim_start_matches(belongs).len();
        text[..inside].trim_end_matches(belongs).len()..text.len().min(end + usize::from(self == Unit::Line))
    }
}
