//! The rule language. `docs/rules.md` is its manual.
//!
//! A file is read into [`Rule`]s, which are still text. For a target, each spelling of a rule is compiled into a
//! [`Variant`]: real instructions, with a register of its own standing for each variable. The matcher and the prover
//! both work from variants, so what is proved is what runs.

mod clauses;
mod commute;
mod compile;
mod names;
mod operands;
mod parse;
mod syntax;
mod variant;

use std::sync::{Arc, LazyLock};

pub use commute::swappable;
pub use syntax::{Rule, RuleKind};
pub use variant::{Class, Clause, Template, Term, Variable, Variant};
pub(crate) use variant::{Head, Test, Yield};
use waveproof_sim::asm::TargetRequest;
use waveproof_sim::diagnostic::{Diagnostic, Source};
use waveproof_sim::target::{Target, Wave};

macro_rules! topics {
    ($($topic:literal)*) => { [$((concat!($topic, ".rules"), include_str!(concat!("../../rules/", $topic, ".rules")))),*] };
}

/// The name and text of each file of rules that is built in.
pub const SHIPPED: [(&str, &str); 10] =
    topics!("identities" "select" "masks" "compares" "bit-tests" "bit-fields" "fusions" "bytes" "operands" "moves");

/// Rules and the shapes that they use, in the order of their files. Every case of a shape comes before its users.
#[derive(Clone, Debug, Default)]
pub struct RuleSet {
    rules: Vec<Arc<Rule>>,
}

impl RuleSet {
    /// The rules that are built in.
    pub fn shipped() -> RuleSet {
        static RULES: LazyLock<RuleSet> = LazyLock::new(|| {
            let files = SHIPPED.into_iter().map(|(name, text)| read(&Source::new(name, text), true));
            RuleSet { rules: files.flat_map(|rules| rules.expect("shipped rules are well formed")).collect() }
        });
        RULES.clone()
    }

    /// Reads a file, and checks that each spelling of each rule is made of instructions that some target has.
    pub fn parse(source: &Source) -> Result<RuleSet, Diagnostic> {
        let rules = read(source, false)?;
        rules.iter().try_for_each(Rule::validate)?;
        Ok(RuleSet { rules })
    }

    /// Adds the rules of another set. Where two rules save as much, the earlier is applied.
    pub fn extend(&mut self, other: RuleSet) {
        self.rules.extend(other.rules);
    }

    /// Each rule, and each case of each shape.
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.rules.iter()
    }

    /// The rule of one name, with the shapes that it relies on.
    pub fn only(&self, name: &str) -> Result<RuleSet, Diagnostic> {
        self.find(name)?;
        let mut chosen: Vec<Arc<Rule>> = Vec::new();
        for rule in self.rules.iter().rev() {
            if rule.name == name || chosen.iter().any(|user| rule.is_used_by(user) || rule.is_case_beside(user)) {
                chosen.push(rule.clone());
            }
        }
        chosen.reverse();
        Ok(RuleSet { rules: chosen })
    }

    /// The error suggests a name that is close.
    pub fn find(&self, name: &str) -> Result<&Arc<Rule>, Diagnostic> {
        let unknown = || Diagnostic::new(format!("there is no rule `{name}`"));
        let names = self.iter().map(|rule| rule.name.as_str());
        self.iter().find(|rule| rule.name == name).ok_or_else(|| unknown().suggest(name, names))
    }
}

/// A case counts for the rules above it too, so their verdicts have to wait for its own.
fn read(source: &Source, is_shipped: bool) -> Result<Vec<Arc<Rule>>, Diagnostic> {
    let mut rules = parse::file(source, is_shipped)?;
    rules.sort_by_key(|rule| rule.kind() != RuleKind::Case);
    Ok(rules.into_iter().map(Arc::new).collect())
}

/// One processor for each instruction set, in each wave size that it has.
pub fn families() -> impl Iterator<Item = Target> {
    Target::representatives()
        .flat_map(|target| [Wave::W64, Wave::W32].map(|wave| target.with_wave(wave).ok()))
        .flatten()
}

/// The [`families`] that a processor or a wave size narrows them to. That processor then stands for its own.
pub fn requested_families(&TargetRequest { ref mcpu, wave }: &TargetRequest) -> Result<Vec<Target>, Diagnostic> {
    let chosen = families().filter(|target| wave.is_none_or(|wave| wave == target.wave()));
    let Some(mcpu) = mcpu else { return Ok(chosen.collect()) };
    let processor = Target::new(mcpu, wave).map_err(Diagnostic::new)?;
    Ok(chosen.filter(|it| it.has_instructions_of(processor)).flat_map(|it| processor.with_wave(it.wave())).collect())
}
