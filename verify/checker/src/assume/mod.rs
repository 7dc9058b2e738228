//! `--assume`: [expressions](waveproof_sim::expr) that every input meets.
//!
//! One that names a vector register must hold in every lane, active or not.

mod repair;

pub(crate) use repair::Repair;
use waveproof_sim::diagnostic::{Diagnostic, Source, SourceLocation};
pub use waveproof_sim::expr::Registers;
use waveproof_sim::expr::{self, Expr};
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Wave;
use waveproof_sim::uop::{Bit, Builder};

/// A condition on the registers at the start.
#[derive(Clone, Debug)]
pub struct Assumption {
    text: String,
    expr: Expr,
    origin: Option<SourceLocation>,
}

impl Assumption {
    /// `text` is what a verdict calls it.
    pub fn new(text: impl Into<String>, expr: Expr) -> Assumption {
        Assumption { text: text.into(), expr, origin: None }
    }

    /// Reads an expression such as `v0 < 256`.
    pub fn parse(source: &Source, wave: Wave) -> Result<Assumption, Diagnostic> {
        let expr = expr::parse(source.text(), &wave).map_err(|error| error.in_source(source))?;
        Ok(Assumption { origin: source.origin().cloned(), ..Assumption::new(source.text().trim(), expr) })
    }

    /// `exec != 0`
    pub fn some_lane_is_active(wave: Wave) -> Assumption {
        Assumption::new("exec != 0", Expr::some_lane_is_active(wave))
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn origin(&self) -> Option<&SourceLocation> {
        self.origin.as_ref()
    }

    pub fn expr(&self) -> &Expr {
        &self.expr
    }

    pub fn registers(&self) -> impl Iterator<Item = Reg> {
        self.expr.registers()
    }

    /// The low words of its numbers.
    pub fn numbers(&self) -> impl Iterator<Item = u32> {
        self.expr.leaves().filter_map(|leaf| if let Expr::Number(number) = leaf { Some(*number as u32) } else { None })
    }

    /// Whether it holds in this lane.
    pub fn holds<'b>(&self, builder: &'b Builder, registers: Registers<'_, 'b>) -> Bit<'b> {
        self.expr.value(builder, registers).ne(0)
    }
}
