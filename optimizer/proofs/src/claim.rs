//! That two short lists of instructions agree.

use std::collections::BTreeMap;
use std::sync::Arc;

use waveproof_checker::assume::Assumption;
use waveproof_checker::contract::{Contract, ModeRule, Precondition, Results};
use waveproof_checker::{Options, Report, SourcePlace, Subject, check};
use waveproof_sim::asm::opcode::Ty;
use waveproof_sim::asm::{Instruction, Module, Segment};
use waveproof_sim::expr::{Assumed, Expr, Registers};
use waveproof_sim::lift;
use waveproof_sim::reg::{Reg, RegRange, Temp};
use waveproof_sim::target::{Target, Wave};
use waveproof_sim::uop::{Builder, Format, Id, Int, KnownBits, Op, Program, RegSet};

/// Where the first side leaves whether its [goal](Claim::goal) is met, and the second side 1.
const GOAL: Reg = Temp::Goal.vector(0);

#[derive(Clone, Debug)]
pub(super) struct Claim {
    pub target: Target,
    pub sides: [Vec<Instruction>; 2],
    /// Registers that stand for computed constants.
    pub definitions: Vec<(RegRange, Expr)>,
    /// Of any other register, only the lanes that are inactive at the end must agree.
    pub observed: RegSet,
    /// In place of a second side: what must hold after the first, and whether only in the active lanes.
    pub goal: Option<(Expr, bool)>,
    pub known: BTreeMap<Reg, KnownBits>,
    pub assumptions: Vec<Assumption>,
}

/// Two claims with the same fingerprint are the same claim, whatever their targets.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Fingerprint {
    wave: Wave,
    /// Which bits of MODE exist, if it is an input.
    mode: Option<u32>,
    nodes: Vec<(Op, Vec<Id>)>,
    writes: [Vec<(Reg, Id)>; 2],
    assumptions: Vec<Expr>,
}

impl Claim {
    pub fn new(target: Target, sides: [Vec<Instruction>; 2]) -> Claim {
        Claim {
            target,
            sides,
            definitions: Default::default(),
            observed: Default::default(),
            goal: None,
            known: Default::default(),
            assumptions: Default::default(),
        }
    }

    /// That an expression is true for every input.
    pub fn that(target: Target, goal: Expr) -> Claim {
        Claim { goal: Some((goal, false)), ..Claim::new(target, Default::default()) }
    }

    /// `None` if no input meets the assumptions.
    pub fn check(&self, options: &Options) -> Option<Report> {
        let sides = self.subjects();
        let is_mentioned =
            |format: &Format| self.sides.iter().flatten().any(|it| it.opcode.source_type == Ty::float(format.bits()));
        let known = self.known.iter().map(|(&reg, &bits)| Precondition::bits(reg, bits));
        let contract = Contract {
            mode: if self.reads_mode(&sides) { ModeRule::Any } else { ModeRule::Own },
            preconditions: known.chain(self.assumptions.iter().cloned().map(Precondition::Holds)).collect(),
            results: Results::AllBut(RegSet::new()),
            formats: Format::ALL.into_iter().filter(is_mentioned).collect(),
            ..Contract::snippet(self.target)
        };
        check([&sides[0], &sides[1]], &contract, options).ok()
    }

    /// That some assumption fails.
    pub fn unmet(&self) -> Expr {
        let all = self.assumptions.iter().map(|assumption| assumption.expr().clone());
        all.fold(Expr::Number(1), Expr::and).negated()
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let sides = self.subjects();
        let mode = self.reads_mode(&sides).then(|| lift::default_mode(self.target));
        let fixed = mode.is_none().then_some((Reg::Mode, lift::default_mode(self.target))).into_iter().collect();
        let options = lift::Options { fixed, ..lift::Options::default() };
        let blocks = sides.map(|side| side.lift(&options).blocks.remove(0));
        Fingerprint {
            wave: self.target.wave(),
            mode,
            nodes: blocks
                .iter()
                .flat_map(|it| it.graph.nodes())
                .map(|(_, node)| (node.op, node.args().to_vec()))
                .collect(),
            writes: blocks.map(|block| block.writes),
            assumptions: self.assumptions.iter().map(|assumption| assumption.expr().clone()).collect(),
        }
    }

    /// Each register at the start, with the definitions put in.
    fn start<'b>(&'b self, builder: &'b Builder) -> impl Fn(Reg) -> Int<'b> {
        // With the assumed bits in place, folding can often make the two sides one before the solver starts.
        let assumed = Assumed::from(self.assumptions.iter().map(Assumption::expr), self.target.wave()).bits;
        move |reg| {
            let input = |reg: Reg| match self.known.get(&reg).or(assumed.get(&reg)).filter(|_| reg.numbered().is_some())
            {
                Some(known) => builder.read(reg) & u64::from(known.max()) | u64::from(known.ones),
                None => builder.read(reg),
            };
            let defined =
                self.definitions.iter().find_map(|(range, expr)| Some((range.regs().position(|it| it == reg)?, expr)));
            defined.map_or_else(|| input(reg), |(word, expr)| expr.value(builder, &input).word(word))
        }
    }

    fn subjects(&self) -> [Side<'_>; 2] {
        [0, 1].map(|side| Side {
            claim: self,
            module: Module::of_instructions(self.target, self.sides[side].clone()),
            side,
        })
    }

    fn reads_mode(&self, sides: &[Side; 2]) -> bool {
        let usages = sides
            .iter()
            .flat_map(|side| (0..side.module.instructions.len()).flat_map(|at| lift::usage(&side.module, at)));
        let named = self.assumptions.iter().map(Assumption::expr).chain(self.goal.iter().map(|(goal, _)| goal));
        usages.flat_map(|usage| usage.reads).chain(named.flat_map(Expr::registers)).any(|reg| reg == Reg::Mode)
    }
}

/// It is no [`Assembly`](waveproof_checker::Assembly): gathered instructions need no waits, and may have no encoding.
struct Side<'c> {
    claim: &'c Claim,
    module: Module,
    side: usize,
}

impl Side<'_> {
    /// What is compared of the registers that it has `written`.
    fn results<'b>(
        &self,
        builder: &'b Builder,
        written: impl Iterator<Item = Reg>,
        start: Registers<'_, 'b>,
        end: Registers<'_, 'b>,
    ) -> Vec<(Reg, Id)> {
        let Claim { target, goal, observed, .. } = self.claim;
        let exec = RegRange::exec(target.wave()).regs().map(|half| end(half).id());
        let active = Int::from_words(builder, exec).lane_bit();
        match goal {
            Some((goal, in_active_lanes)) if self.side == 0 => {
                let holds = goal.value(builder, end).ne(0);
                vec![(GOAL, (if *in_active_lanes { holds | !active } else { holds }).int().id())]
            }
            Some(_) => vec![(GOAL, builder.word(1).id())],
            None => {
                let shown = |reg| if observed.contains(&reg) { end(reg) } else { active.select(start(reg), end(reg)) };
                written
                    .filter(|reg| reg.is_vector() || observed.contains(reg))
                    .map(|reg| (reg, shown(reg).id()))
                    .collect()
            }
        }
    }
}

impl Subject for Side<'_> {
    /// Lifts the instructions, and copies their micro-ops with the definitions put in and the dead results cleared.
    fn lift(&self, options: &lift::Options) -> Program {
        let mut program = lift::lift(&self.module, &self.module.functions[0], options);
        let (builder, block) = (Builder::new(options.folding), &mut program.blocks[0]);
        let start = self.claim.start(&builder);
        let copies = builder.splice(&block.graph, |node, _| match node.op {
            Op::Read(reg) => Some(start(reg).id()),
            _ => None,
        });
        let end = |reg: Reg| {
            let write = block.writes.iter().find(|&&(written, _)| written == reg);
            write.map_or_else(|| start(reg), |&(_, id)| Int::new(&builder, copies[id]))
        };
        let writes = self.results(&builder, block.writes.iter().map(|&(reg, _)| reg), &start, &end);
        (block.writes, block.graph) = (writes, builder.take());
        program
    }

    fn mode(&self) -> u32 {
        lift::default_mode(self.claim.target)
    }

    fn image(&self) -> Arc<[Segment]> {
        Arc::default()
    }

    fn location(&self, instruction: usize) -> SourcePlace {
        let text = self.module.instructions.get(instruction).map(|it| format!("`{}`", it.display(self.claim.target)));
        SourcePlace::Named(text.unwrap_or_else(|| "the end".into()))
    }
}
