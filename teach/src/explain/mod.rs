//! What an instruction does, told from the form table and from the micro-ops that run. Nothing here is written for
//! one instruction, so a new one explains itself.

mod example;
mod idioms;
mod pseudocode;
mod term;
mod translate;

use std::fmt::Write;

use waveproof_sim::asm::{self, EXAMPLE_LABEL, Encoding, Module, Syntax, TargetRequest};
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::lift::{self, Single};
use waveproof_sim::reg::Reg;
use waveproof_sim::state::State;
use waveproof_sim::target::{Target, Wave};
use waveproof_sim::uop::{Op, RegSet};

use crate::listing::{Operand, Recording, obeys_exec};
use crate::matrix::{self, Map};
use crate::text::{self, BOLD, Look, wrap};
use crate::trace::{Cursor, End, Run};

/// Without a target, the first of these that has the instruction is shown.
const USUAL_TARGETS: [&str; 5] = ["gfx1100", "gfx900", "gfx1200", "gfx942", "gfx1030"];

/// What one instruction of a program means.
pub struct Meaning {
    /// Pseudocode, with the instruction's own operands.
    pub lines: Vec<String>,
    /// What exec does to it.
    pub exec: &'static str,
    /// The registers that it reads and writes without naming them.
    pub implicit: [Vec<String>; 2],
}

pub struct Explanation {
    /// The instruction that was asked for, or an example of the mnemonic.
    module: Module,
    mnemonic: &'static str,
    forms: Vec<Syntax>,
    /// Or why it is not modelled.
    pub meaning: Result<Meaning, String>,
}

impl Meaning {
    /// Or why the instruction is not modelled.
    pub fn of(module: &Module, index: usize) -> Result<Meaning, String> {
        let (single, instruction) = (lift::single(module, index)?, &module.instructions[index]);
        let implicit = |regs: &RegSet| {
            let unnamed =
                regs.iter().copied().filter(|&reg| !instruction.named_ranges().any(|range| range.contains(reg)));
            Operand::all(unnamed, module.target.wave()).into_iter().map(|operand| operand.name).collect()
        };
        Ok(Meaning {
            lines: pseudocode::lines(&single, instruction, module.target.wave()),
            exec: role_of_exec(&single),
            implicit: [implicit(&single.usage.reads), implicit(&single.usage.writes)],
        })
    }
}

fn role_of_exec(single: &Single) -> &'static str {
    let makes_mask = single.writes.iter().any(|&(_, id)| matches!(single.graph[id].op, Op::Ballot { .. }));
    match obeys_exec(single) {
        true if makes_mask => "obeyed: an inactive lane does nothing, and gives a mask a 0",
        true => "obeyed: an inactive lane does nothing, and keeps its registers",
        false if single.usage.reads.contains(&Reg::ExecLo) => "read as a value; it runs even when no lane is active",
        false => "ignored: it runs even when no lane is active",
    }
}

impl Explanation {
    /// Of a mnemonic, or of a whole instruction.
    pub fn new(text: &str, request: &TargetRequest) -> Result<Explanation, Diagnostic> {
        let text = text.split(';').next().unwrap_or_default().trim();
        if text.is_empty() || text.contains('\n') {
            return Err(Diagnostic::new("expected a mnemonic or one instruction"));
        }
        if let Some(mcpu) = &request.mcpu {
            return Explanation::on(text, Target::new(mcpu, request.wave).map_err(Diagnostic::new)?);
        }
        let names = USUAL_TARGETS.into_iter().chain(Target::representatives().map(Target::name));
        let mut targets: Vec<_> = names.filter_map(|name| Target::new(name, request.wave).ok()).collect();
        // The error to report is that of a target which has the mnemonic.
        targets.sort_by_key(|target| !target.has_mnemonic(&bare_mnemonic(text)));
        let mut explanations = targets.iter().filter_map(|&target| Explanation::on(text, target).ok());
        explanations.find(Explanation::suits_its_target).map_or_else(|| Explanation::on(text, targets[0]), Ok)
    }

    /// A 64-bit mask operation exists in wave32, but is not for it.
    fn suits_its_target(&self) -> bool {
        let is_wave64 = self.module.target.wave() == Wave::W64;
        is_wave64 || !lift::single(&self.module, 0).is_ok_and(|single| pseudocode::uses_high_halves(&single))
    }

    pub fn on(text: &str, target: Target) -> Result<Explanation, Diagnostic> {
        let candidates = match text.contains(char::is_whitespace) {
            true => vec![text.to_owned()],
            false => {
                let forms = asm::syntax(&bare_mnemonic(text), target).map_err(|error| in_text(error, text))?;
                forms.into_iter().flat_map(|form| form.examples).map(|it| with_offsets_apart(it, target)).collect()
            }
        };
        let mut modules = candidates.iter().filter_map(|text| snippet(text, target).ok());
        let modelled = modules.find(|module| lift::single(module, 0).is_ok());
        let module = match (modelled, candidates.first()) {
            (Some(module), _) => module,
            (None, Some(text)) => snippet(text, target)?,
            (None, None) => return Err(Diagnostic::new(format!("`{text}` is not modelled on {target}"))),
        };
        let instruction = &module.instructions[0];
        let asked = instruction.dual.as_deref().filter(|second| second.mnemonic == bare_mnemonic(text));
        let mnemonic = asked.unwrap_or(instruction).mnemonic;
        Ok(Explanation { mnemonic, forms: asm::syntax(mnemonic, target)?, meaning: Meaning::of(&module, 0), module })
    }

    /// An input on which the instruction shows what it does.
    pub fn example_input(&self) -> State {
        example::input(&self.module)
    }

    /// Runs the instruction.
    pub fn example(&self, state: State) -> Recording<'_> {
        Recording::new(Run { module: &self.module, function: &self.module.functions[0], state, step_limit: 1 })
    }

    pub fn text(&self, example: &Recording, look: Look) -> String {
        let mut out = format!("{} on {}\n", look.paint(BOLD, self.mnemonic), example.target());
        let mut section = |title: &str, lines: Vec<String>| {
            _ = writeln!(out, "\n{}", look.paint(BOLD, &wrap(title, look.width).join("\n")));
            lines
                .iter()
                .flat_map(|line| wrap(&format!("  {line}"), look.width))
                .for_each(|line| _ = writeln!(out, "{line}"));
        };
        let instruction = example.listing.sites.get(&0).map_or("", |site| &site.text);
        match &self.meaning {
            Ok(meaning) => {
                section(instruction, meaning.lines.clone());
                let list = |names: &[String]| if names.is_empty() { "nothing".to_owned() } else { names.join(", ") };
                let [reads, writes] = meaning.implicit.each_ref().map(|names| list(names));
                let implicit =
                    vec![format!("reads   {reads}"), format!("writes  {writes}"), format!("exec    {}", meaning.exec)];
                section("Implicitly", implicit);
            }
            Err(reason) => section("Meaning", vec![reason.clone()]),
        }
        let maps = Map::all(&self.module.instructions[0], self.module.target);
        if !maps.is_empty() {
            let key = "n is a lane's place in its run of lanes. A register fills from bit 0.".to_owned();
            let further = matrix::further_operands(&self.module.instructions[0], self.module.target);
            section("Elements", [key].into_iter().chain(further).collect());
            maps.iter().for_each(|map| section(&map.title(), map.table()));
        }
        section("Operands", self.operands());
        section("Targets", vec![targets(self.mnemonic)]);
        if self.meaning.is_ok() && !maps.is_empty() {
            section("Example, as it ran: the first rows and columns", matrix_example(example, &maps));
        } else if self.meaning.is_ok() {
            _ = writeln!(out, "\n{}", look.paint(BOLD, "Example, as it ran"));
            out += &example_text(example, look);
        }
        out
    }

    fn operands(&self) -> Vec<String> {
        let (plain, extended): (Vec<_>, Vec<_>) =
            self.forms.iter().partition(|form| !form.suffix.ends_with("dpp") && form.suffix != "_sdwa");
        let mut lines = Vec::new();
        for form in &plain {
            let suffix = if plain.iter().any(|other| other.encoding != form.encoding) { form.suffix } else { "" };
            lines.push(format!("{}{suffix} ({})", self.mnemonic, format!("{:?}", form.encoding).to_uppercase()));
            lines.extend(
                form.operands.iter().zip(1..).map(|(kinds, number)| format!("  {number}. {}", alternatives(kinds))),
            );
            lines.extend((!form.modifiers.is_empty()).then(|| format!("  modifiers: {}", form.modifiers.join(", "))));
        }
        let mut suffixes: Vec<_> = extended.iter().map(|form| form.suffix).collect();
        suffixes.dedup();
        lines.extend((!suffixes.is_empty()).then(|| format!("also as {}", suffixes.join(", "))));
        lines
    }
}

fn alternatives(kinds: &[String]) -> String {
    match kinds {
        [others @ .., last] if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => kinds.concat(),
    }
}

fn example_text(example: &Recording, look: Look) -> String {
    let (trace, mut cursor) = (&example.trace, Cursor::new(&example.trace));
    let obeys = lift::single(example.run.module, 0).is_ok_and(|single| obeys_exec(&single));
    let exec = Operand::all([Reg::ExecLo], trace.start.wave);
    let mut out: String = exec.iter().filter(|_| obeys).map(|exec| text::register(exec, &cursor, look)).collect();
    if example.run.state.memory == example::memory() {
        _ = writeln!(out, "        each word of memory holds {} plus its address", example::MEMORY_BIAS);
    }
    cursor.seek(trace, 1);
    out += &text::step(example, &cursor, look);
    match &trace.end {
        End::Stopped(stopped) => out + &format!("  stops: {}\n", stopped.reason),
        _ if out.is_empty() => "  no value changes\n".to_owned(),
        _ => out,
    }
}

fn matrix_example(example: &Recording, maps: &[Map]) -> Vec<String> {
    let mut cursor = Cursor::new(&example.trace);
    cursor.seek(&example.trace, 1);
    let mut lines = Vec::new();
    for map in maps {
        let own = (map.name, if map.name == 'D' { &cursor.after } else { &cursor.before });
        for (name, registers) in map.accumulates.then_some(('C', &cursor.before)).into_iter().chain([own]) {
            let labels = [name].into_iter().chain(std::iter::repeat(' '));
            lines.extend(labels.zip(map.corner(registers)).map(|(label, row)| format!("{label}  {row}")));
        }
    }
    lines
}

/// An access to two addresses shows little if they are the same.
fn with_offsets_apart(example: String, target: Target) -> String {
    Some(format!("{example} offset1:1"))
        .filter(|apart| asm::parse_instruction(apart, target).is_ok())
        .unwrap_or(example)
}

/// The instruction, with somewhere for a branch or a call to go.
fn snippet(text: &str, target: Target) -> Result<Module, Diagnostic> {
    let instruction = asm::parse_instruction(text, target)?;
    let label =
        instruction.symbols().next().filter(|_| matches!(instruction.encoding, Encoding::Sopp | Encoding::Sopk));
    let label = label.unwrap_or(EXAMPLE_LABEL);
    // A call needs a function, whose address the caller takes. Only the first line runs.
    let rest = match matches!(instruction.mnemonic, "s_call_b64" | "s_swappc_b64") {
        true => format!("s_mov_b32 s0, {label}@abs32@lo\n.type {label},@function\n{label}: s_endpgm"),
        false => format!("s_nop 0\n{label}:"),
    };
    let source = Source::new("<instruction>", &format!("{text}\n{rest}"));
    asm::parse(&source, &TargetRequest::from(target))
}

fn in_text(error: Diagnostic, text: &str) -> Diagnostic {
    error.in_source(&Source::new("<instruction>", text))
}

fn bare_mnemonic(text: &str) -> String {
    let word = text.split_whitespace().next().unwrap_or_default().to_ascii_lowercase();
    asm::split_suffix(&word).0.to_owned()
}

/// The processors that have a mnemonic, as ranges.
fn targets(mnemonic: &str) -> String {
    let all: Vec<_> = Target::all().filter(|target| !target.name().contains("generic")).collect();
    let runs = all.chunk_by(|a, b| a.has_mnemonic(mnemonic) == b.has_mnemonic(mnemonic));
    let ranges = runs.filter(|run| run[0].has_mnemonic(mnemonic)).map(|run| match run {
        [first, _, .., last] => format!("{first} to {last}"),
        _ => run.iter().map(|target| target.name()).collect::<Vec<_>>().join(", "),
    });
    ranges.collect::<Vec<_>>().join(", ")
}
