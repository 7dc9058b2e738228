//! A program for an optimizer: lines of assembly, and what the caller promises and needs.

use std::collections::BTreeSet;

use waveproof_sim::asm::{self, Module, TargetRequest};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::hazard;
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Target;
use waveproof_verify::contract::Request;

use crate::{Result, tool};

#[derive(Clone, Debug)]
pub struct Snippet {
    pub target: Target,
    /// Each is an instruction or a label.
    pub lines: Vec<String>,
    /// Besides exec.
    pub live_out: BTreeSet<Reg>,
    pub assumption: Option<&'static str>,
}

impl Snippet {
    /// With its target and contract in a comment, as `check` and `opt` read them.
    pub fn text(&self) -> String {
        let (lanes, live_out) = (self.target.wave().lanes(), self.live_out());
        let assumption = self.assumption.map_or(String::new(), |it| format!(" --assume {}", tool::quoted([it])));
        format!("; waveproof: --mcpu {} --wave {lanes} --live-out {live_out}{assumption}\n{}", self.target, self.code())
    }

    fn code(&self) -> String {
        self.lines.iter().flat_map(|line| [line, "\n"]).collect()
    }

    fn live_out(&self) -> String {
        self.live_out.iter().map(|reg| format!("{reg},")).collect::<String>() + "exec"
    }

    pub fn request(&self) -> Request {
        let assumptions = self.assumption.iter().map(|text| Source::new("--assume", text)).collect();
        Request { live_out: vec![Source::new("--live-out", &self.live_out())], assumptions, ..Request::default() }
    }

    /// Reads this snippet, or what became of it.
    pub fn parse(&self, name: &str, text: &str) -> Result<Module> {
        let request = TargetRequest::from(self.target);
        asm::parse(&Source::new(name, text), &request)
    }

    /// Adds the waits and wait states that hardware needs, and parses the result.
    pub fn restore_waits(&mut self) -> Result<Module> {
        loop {
            let module = self.parse("before.s", &self.text())?;
            let faults = module.functions.first().map_or(Vec::new(), |function| hazard::faults(&module, function));
            let curable = faults.iter().find_map(|fault| Some((fault, fault.cure.as_ref()?)));
            let Some((fault, cure)) = curable.filter(|_| self.lines.len() < 1000) else { return Ok(module) };
            let mut instructions = (0..self.lines.len()).filter(|&line| !self.lines[line].ends_with(':'));
            let line = instructions.nth(fault.consumer).unwrap_or(self.lines.len());
            self.lines.insert(line, cure.display(self.target).to_string());
        }
    }

    pub fn instructions(&self) -> usize {
        self.lines.iter().filter(|line| !line.ends_with(':')).count()
    }

    /// Snippets that are one step smaller, the smallest first.
    pub fn smaller(&self) -> impl Iterator<Item = Snippet> {
        let length = self.lines.len();
        let cuts = [length / 2, 2, 1].into_iter().filter(move |&size| 0 < size && size < length);
        let without_lines = cuts.flat_map(move |size| (0..=length - size).map(move |start| start..start + size));
        let without_lines = without_lines
            .map(|cut| Snippet { lines: [&self.lines[..cut.start], &self.lines[cut.end..]].concat(), ..self.clone() });
        let without_result =
            self.live_out.iter().map(|&reg| Snippet { live_out: &self.live_out - &[reg].into(), ..self.clone() });
        without_lines.chain(without_result).chain(self.assumption.map(|_| Snippet { assumption: None, ..self.clone() }))
    }
}
