//! Formulas as SMT-LIB, and running a solver that is installed.
//!
//! Words are bit-vectors and floats use the solver's own theory, so it shares no circuit with us.

use std::collections::BTreeSet;
use std::fmt::{self, Write as _};
use std::io::{self, Write as _};
use std::process::Command;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use waveproof_process::{self as process, End};
use waveproof_uop::{FloatOp, Format, Id, Op, Rounding, Type};

use crate::budget::{Budget, GaveUp};
use crate::circuit::{float_operands, width};
use crate::solve::Answer;
use crate::terms::{Application, Formula, Model, Symbol, Terms};

/// Its work cannot be counted, so without a time limit a solver gets this long.
const DEFAULT_TIME: Duration = Duration::from_secs(30);
const ROUNDINGS: [&str; 4] = ["RNE", "RTP", "RTN", "RTZ"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Solver {
    Bitwuzla,
    Z3,
}

impl fmt::Display for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Solver::Z3 { "z3" } else { "bitwuzla" })
    }
}

impl Solver {
    /// Fails unless the program is on the search path and starts.
    pub fn find(self) -> io::Result<()> {
        process::run(Command::new(self.to_string()).arg("--version"), "", DEFAULT_TIME).map(drop)
    }

    pub(crate) fn solve(
        self,
        terms: &Terms,
        formula: &Formula,
        budget: &Budget,
        confirm: &mut dyn FnMut(&Model) -> bool,
    ) -> Result<Answer, GaveUp> {
        let goals = formula.goals.iter().map(|&(goal, _)| goal);
        let cone = terms.cone(goals.clone().chain(formula.hypotheses.iter().copied()));
        let applications: Vec<_> = cone.into_iter().filter_map(|id| Some((id, terms.application(id)?))).collect();
        let wanted = applications.iter().flat_map(|(id, it)| it.args.iter().chain([id])).copied().chain(goals);
        let wanted: Vec<String> = wanted.collect::<BTreeSet<Id>>().into_iter().map(name).collect();
        let script = format!("{}(get-value ({}))\n", script(terms, formula), wanted.join(" "));

        let failed = |why: &dyn fmt::Display| GaveUp::Unsupported(format!("{self} gave no answer: {why}"));
        let deadline = budget.deadline().unwrap_or_else(|| Instant::now() + DEFAULT_TIME);
        let output = self.run(&script, deadline).map_err(|error| failed(&error))?.ok_or(GaveUp::OutOfBudget)?;
        match output.lines().next().unwrap_or("it printed nothing") {
            "unsat" => return Ok(Answer::Impossible),
            "sat" => {}
            other => return Err(failed(&other)),
        }
        let values = parse_values(&output);
        let value = |id: &Id| values.get(name(*id).as_str()).copied().unwrap_or(0);
        let entry = |(id, it): &(Id, &Application<Id>)| {
            (Application { symbol: it.symbol, args: it.args.iter().map(value).collect() }, value(id))
        };
        if confirm(&applications.iter().map(entry).collect()) {
            return Ok(Answer::Confirmed);
        }
        let met = formula.goals.iter().find(|(goal, _)| value(goal) == 1);
        met.map(|&(_, label)| Answer::Unconfirmed(label)).ok_or_else(|| failed(&"its model meets no goal"))
    }

    /// What it printed, or `None` if it was still running at the deadline.
    fn run(self, script: &str, deadline: Instant) -> io::Result<Option<String>> {
        let mut file = tempfile::Builder::new().suffix(".smt2").tempfile()?;
        file.write_all(script.as_bytes())?;
        let limit = deadline.saturating_duration_since(Instant::now());
        let ran = process::run(Command::new(self.to_string()).arg(file.path()), "", limit)?;
        Ok((ran.end != End::TimedOut).then(|| ran.output + &ran.errors))
    }
}

/// The names and values in the answer to `get-value`.
fn parse_values(output: &str) -> FxHashMap<&str, u32> {
    let words: Vec<&str> = output.split(['(', ')', ' ', '\n', '\r']).filter(|word| !word.is_empty()).collect();
    let number = |word: &str| match word.split_at_checked(2)? {
        ("#x", digits) => u32::from_str_radix(digits, 16).ok(),
        ("#b", digits) => u32::from_str_radix(digits, 2).ok(),
        _ => word.parse::<bool>().ok().map(u32::from),
    };
    words.windows(2).filter_map(|pair| Some((pair[0], number(pair[1])?))).collect()
}

/// A script whose answer is `unsat` if no input meets the formula.
pub fn script(terms: &Terms, formula: &Formula) -> String {
    let goals = formula.goals.iter().map(|&(goal, _)| goal);
    let mut writer = Writer::default();
    for id in terms.cone(goals.clone().chain(formula.hypotheses.iter().copied())) {
        let value = writer.value(terms, id);
        writer.define(&name(id), &sort(terms.builder.graph()[id].ty), &value);
    }
    let logic = if writer.has_floats { "ALL" } else { "QF_UFBV" };
    let hypotheses: String = formula.hypotheses.iter().map(|&id| format!("(assert {})\n", name(id))).collect();
    let goals: String = goals.map(|goal| format!(" {}", name(goal))).collect();
    let goal = if goals.is_empty() { "false".to_owned() } else { format!("(or false{goals})") };
    let start = format!("(set-option :produce-models true)\n(set-logic {logic})\n");
    format!("{start}{}{hypotheses}(assert {goal})\n(check-sat)\n", writer.text)
}

fn name(id: Id) -> String {
    format!("t{}", id.index())
}

fn sort(ty: Type) -> String {
    if ty == Type::Bit { "Bool".into() } else { format!("(_ BitVec {})", width(ty)) }
}

fn extract(value: &str, high: u32, low: u32) -> String {
    format!("((_ extract {high} {low}) {value})")
}

fn literal(value: u64, bits: u32) -> String {
    format!("(_ bv{value} {bits})")
}

fn to_float(format: Format) -> String {
    format!("(_ to_fp {} {})", format.exponent_bits(), format.fraction_bits() + 1)
}

#[derive(Default)]
struct Writer {
    text: String,
    functions: BTreeSet<String>,
    has_floats: bool,
}

impl Writer {
    fn define(&mut self, name: &str, sort: &str, value: &str) {
        _ = writeln!(self.text, "(declare-const {name} {sort})\n(assert (= {name} {value}))");
    }

    /// An unknown function of some terms, declared on its first use.
    fn call(&mut self, terms: &Terms, function: &str, id: Id) -> String {
        let (graph, args) = (terms.builder.graph(), terms.children(id));
        if self.functions.insert(function.to_owned()) {
            let sorts: Vec<String> = args.iter().map(|&arg| sort(graph[arg].ty)).collect();
            _ = writeln!(self.text, "(declare-fun |{function}| ({}) {})", sorts.join(" "), sort(graph[id].ty));
        }
        let args: String = args.into_iter().map(|arg| format!(" {}", name(arg))).collect();
        if args.is_empty() { format!("|{function}|") } else { format!("(|{function}|{args})") }
    }

    fn value(&mut self, terms: &Terms, id: Id) -> String {
        if let Some(application) = terms.application(id) {
            let function = match application.symbol {
                Symbol::Register(reg) => format!("input {reg}"),
                symbol => format!("{symbol:?}"),
            };
            return self.call(terms, &function, id);
        }
        let node = terms.builder.graph()[id];
        let args: Vec<String> = node.args().iter().map(|&arg| name(arg)).collect();
        let [a, b] = [0, 1].map(|n| args.get(n).map_or("", String::as_str));
        let apply = |function: &str| format!("({function} {})", args.join(" "));
        let logical = |function: &str| apply(&format!("{}{function}", if node.ty == Type::Bit { "" } else { "bv" }));
        let shift = |function: &str| format!("({function} {a} (bvand {b} #x0000001f))");
        let first_set = |place: fn(u32) -> u32| {
            (0..32).rev().fold(literal(32, 32), |later, n| {
                format!("(ite (= {} #b1) {} {later})", extract(a, place(n), place(n)), literal(n.into(), 32))
            })
        };
        let each_bit =
            |wrap: fn(String) -> String| (0..32).map(|n| wrap(extract(a, n, n))).collect::<Vec<_>>().join(" ");
        match node.op {
            Op::Const(value) => format!("#x{value:08x}"),
            Op::Bool(value) => value.to_string(),
            Op::Not => logical("not"),
            Op::And => logical("and"),
            Op::Or => logical("or"),
            Op::Xor => logical("xor"),
            Op::Add => apply("bvadd"),
            Op::Sub => apply("bvsub"),
            Op::Mul => apply("bvmul"),
            Op::MulHi { signed } => {
                let extend = if signed { "(_ sign_extend 32)" } else { "(_ zero_extend 32)" };
                extract(&format!("(bvmul ({extend} {a}) ({extend} {b}))"), 63, 32)
            }
            Op::Shl => shift("bvshl"),
            Op::Lshr => shift("bvlshr"),
            Op::Ashr => shift("bvashr"),
            Op::CountOnes => format!("(bvadd {})", each_bit(|bit| format!("((_ zero_extend 31) {bit})"))),
            Op::LeadingZeros => first_set(|n| 31 - n),
            Op::TrailingZeros => first_set(|n| n),
            Op::Reverse => format!("(concat {})", each_bit(|bit| bit)),
            Op::Equal => apply("="),
            Op::Less { signed } => apply(if signed { "bvslt" } else { "bvult" }),
            Op::Select => apply("ite"),
            Op::Join => format!("(concat {b} {a})"),
            Op::Low => extract(a, 31, 0),
            Op::High => extract(a, 63, 32),
            Op::Float(op, format) => {
                let value = match op {
                    // The theory has none of these.
                    _ if matches!(op, FloatOp::Scale | FloatOp::FmaScaled) || node.op.function().is_some() => {
                        extract(&self.call(terms, &format!("{op:?} {format:?}"), id), format.bits() - 1, 0)
                    }
                    _ => {
                        let code = node.args().last().map(|&code| terms.builder.graph()[code].known.max());
                        let may_flush = op.rounds() && code.is_some_and(|code| code & Rounding::FLUSH != 0);
                        self.float(op, format, &args, id, may_flush)
                    }
                };
                let is_half = format == Format::F16 && node.ty == Type::Word && !matches!(op, FloatOp::ToInt { .. });
                if is_half { format!("(concat #x0000 {value})") } else { value }
            }
            op => unreachable!("{op:?} is never a term"),
        }
    }

    /// A float result is as wide as its format.
    fn float(&mut self, op: FloatOp, format: Format, args: &[String], id: Id, may_flush: bool) -> String {
        self.has_floats = true;
        let from = if let FloatOp::Convert { from } = op { from } else { format };
        let bits: Vec<String> = args[..float_operands(op)].iter().map(|arg| extract(arg, from.bits() - 1, 0)).collect();
        let floats: Vec<String> = bits.iter().map(|bits| format!("({} {bits})", to_float(from))).collect();
        let (operands, code) = (floats.join(" "), extract(&args[args.len() - 1], 1, 0));
        let rounding = (0..3).fold(ROUNDINGS[3].to_owned(), |others, n| {
            format!("(ite (= {code} {}) {} {others})", literal(n as u64, 2), ROUNDINGS[n])
        });
        let rounded = |to_float: &str, operands: &str| match op {
            FloatOp::Add => format!("(fp.add {rounding} {operands})"),
            FloatOp::Mul => format!("(fp.mul {rounding} {operands})"),
            FloatOp::Fma => format!("(fp.fma {rounding} {operands})"),
            _ => format!("({to_float} {rounding} {operands})"),
        };
        let number = match op {
            FloatOp::Less => return format!("(fp.lt {operands})"),
            FloatOp::Equal => return format!("(fp.eq {operands})"),
            FloatOp::Flush => {
                let sign = literal(format.sign(), format.bits());
                return format!("(ite (fp.isSubnormal {operands}) (bvand {0} {sign}) {0})", bits[0]);
            }
            FloatOp::ToInt { signed } => return to_word(&operands, signed),
            FloatOp::Add | FloatOp::Mul | FloatOp::Fma | FloatOp::Convert { .. } if may_flush => {
                // With more bits of exponent, the result is rounded to full precision however small it is.
                let roomy = |format: Format| format!("(_ to_fp 14 {})", format.fraction_bits() + 1);
                let widened: Vec<String> =
                    floats.iter().map(|float| format!("({} RNE {float})", roomy(from))).collect();
                let (plain, unbounded) =
                    (rounded(&to_float(format), &operands), rounded(&roomy(format), &widened.join(" ")));
                let constant = |bits: u64| format!("({} {})", to_float(format), literal(bits, format.bits()));
                let smallest = format!("({} RNE {})", roomy(format), constant(format.fraction_mask() + 1));
                let flushes = extract(&args[args.len() - 1], Rounding::FLUSH.ilog2(), Rounding::FLUSH.ilog2());
                let zero = format!("(ite (fp.isNegative {plain}) {} {})", constant(format.sign()), constant(0));
                format!("(ite (and (= {flushes} #b1) (fp.lt (fp.abs {unbounded}) {smallest})) {zero} {plain})")
            }
            FloatOp::Add | FloatOp::Mul | FloatOp::Fma | FloatOp::Convert { .. } => {
                rounded(&to_float(format), &operands)
            }
            FloatOp::FromInt { signed } => {
                let convert = to_float(format).replace("to_fp", if signed { "to_fp" } else { "to_fp_unsigned" });
                format!("({convert} {rounding} {})", args[0])
            }
            FloatOp::RoundToIntegral(mode) => format!("(fp.roundToIntegral {} {operands})", ROUNDINGS[mode as usize]),
            _ => unreachable!("{op:?} is left unknown"),
        };
        // The theory has one NaN, and so no function from floats to bits.
        let (packed, width) = (format!("{}_bits", name(id)), format.bits());
        _ = writeln!(
            self.text,
            "(declare-const {packed} (_ BitVec {width}))\n(assert (= ({} {packed}) {number}))",
            to_float(format)
        );
        let result = format!("(ite (fp.isNaN {number}) {} {packed})", literal(format.default_nan(), width));
        bits.iter().zip(&floats).enumerate().rfold(result, |later, (n, (bits, float))| {
            let padded = format!("(concat {} {})", extract(bits, from.fraction_bits() - 2, 0), literal(0, 64));
            let payload =
                extract(&padded, from.fraction_bits() + 62, from.fraction_bits() + 64 - format.fraction_bits());
            let (sign, ones) =
                (extract(bits, from.bits() - 1, from.bits() - 1), "1".repeat(format.exponent_bits() as usize + 1));
            let is_invalid =
                |a: usize, b: usize| format!("(and (fp.isZero {}) (fp.isInfinite {}))", floats[a], floats[b]);
            let counts =
                if n == 2 { format!("(not (or {} {}))", is_invalid(0, 1), is_invalid(1, 0)) } else { "true".into() };
            format!("(ite (and {counts} (fp.isNaN {float})) (concat {sign} #b{ones} {payload}) {later})")
        })
    }
}

fn to_word(float: &str, signed: bool) -> String {
    let (min, max, convert): (i64, i64, _) =
        if signed { (i32::MIN.into(), i32::MAX.into(), "fp.to_sbv") } else { (0, u32::MAX.into(), "fp.to_ubv") };
    let double = format!("({} RNE {float})", to_float(Format::F64));
    let clamp = |compare: &str, limit: i64, otherwise: String| {
        let bound = format!("({} #x{:016x})", to_float(Format::F64), (limit as f64).to_bits());
        format!("(ite ({compare} {double} {bound}) #x{:08x} {otherwise})", limit as u32)
    };
    let within = clamp("fp.leq", min, clamp("fp.geq", max, format!("((_ {convert} 32) RTZ {double})")));
    format!("(ite (fp.isNaN {float}) #x00000000 {within})")
}
