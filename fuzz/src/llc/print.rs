//! Programs as the text of LLVM IR.

use std::collections::BTreeSet;
use std::fmt;

use waveproof_sim::uop::Format;

use super::program::{Class, Id, Node, Op, Passing, Program, Ty};

pub const TRIPLE: &str = "amdgcn-amd-amdhsa";
const POINTER: &str = "ptr addrspace(1)";

impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.class, self.bits) {
            (Class::Flagged, bits) => write!(f, "{{ {}, {} }}", self.of(Ty::int(bits)), self.of(Ty::BOOL)),
            _ if self.elements > 1 => write!(f, "<{} x {}>", self.elements, self.times(1)),
            (Class::Int, bits) => write!(f, "i{bits}"),
            (Class::Float, 16) => f.write_str("half"),
            (Class::Float, 32) => f.write_str("float"),
            (Class::Float, _) => f.write_str("double"),
        }
    }
}

pub fn format_of(ty: Ty) -> Format {
    Format::ALL.into_iter().find(|format| format.bits() == ty.bits).expect("floats have 16, 32 or 64 bits")
}

/// A module of named functions, which all have the same attributes.
pub fn module<'p>(functions: impl IntoIterator<Item = (String, &'p Program)>, attributes: &str) -> String {
    let (mut text, mut declarations) = (format!("target triple = \"{TRIPLE}\"\n\n"), BTreeSet::new());
    for (name, program) in functions {
        text += &Printer::new(program, &mut declarations).function(&name, attributes);
    }
    text.extend(declarations);
    text.trim_end().to_owned() + "\n"
}

/// The arm of a branch: its node, and the index of its operand.
type Arm = (Id, usize);

struct Printer<'a> {
    program: &'a Program,
    declarations: &'a mut BTreeSet<String>,
    names: Vec<String>,
    /// For each node, the arm in which it is computed, if all its uses are there.
    arms: Vec<Option<Arm>>,
    block: String,
    body: String,
}

impl<'a> Printer<'a> {
    fn new(program: &'a Program, declarations: &'a mut BTreeSet<String>) -> Printer<'a> {
        let (mut arguments, mut values) = (0.., 0..);
        let name = |node: &Node| match &node.op {
            Op::Constant(elements) | Op::Immediate(elements) => constant(node.ty, elements),
            Op::Argument(..) => format!("%a{}", arguments.next().unwrap_or(0)),
            _ => format!("%v{}", values.next().unwrap_or(0)),
        };
        let mut arms: Vec<Option<Option<Arm>>> = vec![None; program.nodes.len()];
        for (id, node) in program.nodes.iter().enumerate().rev() {
            for (index, &operand) in node.operands.iter().enumerate() {
                let arm = if node.op == Op::Branch && index > 0 { Some((id, index)) } else { arms[id].flatten() };
                arms[operand] = Some(arm.filter(|_| arms[operand].is_none_or(|earlier| earlier == arm)));
            }
        }
        let (names, arms) = (program.nodes.iter().map(name).collect(), arms.into_iter().map(Option::flatten).collect());
        Printer { program, declarations, names, arms, block: "entry".into(), body: String::new() }
    }

    fn function(mut self, name: &str, attributes: &str) -> String {
        let (Program { nodes, is_kernel }, result) = (self.program, self.program.result());
        let parameter = |(node, name): (&Node, &String)| match (&node.op, is_kernel) {
            (Op::Argument(_, Passing::Uniform), false) => Some(format!("{} inreg {name}", node.ty)),
            (Op::Argument(_, Passing::Uniform), true) | (Op::Argument(_, Passing::Divergent), false) => {
                Some(format!("{} {name}", node.ty))
            }
            (Op::Argument(..), _) => Some(format!("{POINTER} noalias {name}.in")),
            _ => None,
        };
        let mut parameters: Vec<String> = nodes.iter().zip(&self.names).filter_map(parameter).collect();
        if nodes.iter().any(|node| matches!(node.op, Op::Branch | Op::Loop(_))) {
            self.label("entry".into());
        }
        if *is_kernel {
            parameters.push(format!("{POINTER} noalias %out"));
            self.declarations.insert("declare i32 @llvm.amdgcn.workitem.id.x()\n".into());
            self.line("%id = call i32 @llvm.amdgcn.workitem.id.x()");
        }
        self.region(None);
        let (ty, value) = (nodes[result].ty, self.typed(result));
        let head = if *is_kernel {
            self.line(&format!("%out.at = getelementptr {ty}, {POINTER} %out, i32 %id"));
            self.line(&format!("store {value}, {POINTER} %out.at\n  ret void"));
            "amdgpu_kernel void".to_owned()
        } else {
            self.line(&format!("ret {value}"));
            ty.to_string()
        };
        format!("define {head} @{name}({}){attributes} {{\n{}}}\n\n", parameters.join(", "), self.body)
    }

    fn region(&mut self, arm: Option<Arm>) {
        for id in 0..self.arms.len() {
            if self.arms[id] == arm {
                self.node(id);
            }
        }
    }

    fn node(&mut self, id: Id) {
        let (Node { op, ty, operands }, name) = (&self.program.nodes[id], self.names[id].clone());
        let typed = operands.iter().map(|&it| self.typed(it)).collect::<Vec<_>>().join(", ");
        let instruction = match *op {
            Op::Argument(_, Passing::Divergent | Passing::Memory) if self.program.is_kernel => {
                self.line(&format!("{name}.at = getelementptr {ty}, {POINTER} {name}.in, i32 %id"));
                format!("load {ty}, {POINTER} {name}.at")
            }
            Op::Argument(_, Passing::Memory) => format!("load {ty}, {POINTER} {name}.in"),
            Op::Argument(..) | Op::Constant(_) | Op::Immediate(_) => return,
            Op::Simple(opcode) => {
                let names: Vec<&str> = operands.iter().map(|&it| self.names[it].as_str()).collect();
                format!("{opcode} {} {}", self.program.nodes[operands[0]].ty, names.join(", "))
            }
            Op::Mixed(opcode) => format!("{opcode} {typed}"),
            Op::Cast(opcode) => format!("{opcode} {typed} to {ty}"),
            Op::Field(index) => format!("extractvalue {typed}, {index}"),
            Op::Intrinsic(callee, overloads) => format!("call {}({typed})", self.declare(id, callee, overloads)),
            Op::Branch => self.branch(id, operands),
            Op::Loop(opcode) => return self.repeat(id, opcode, operands),
        };
        self.line(&format!("{name} = {instruction}"));
    }

    /// Returns the result's type and the full name.
    fn declare(&mut self, id: Id, callee: &str, overloads: &str) -> String {
        let node = &self.program.nodes[id];
        let types: Vec<Ty> = node.operands.iter().map(|&it| self.program.nodes[it].ty).collect();
        let suffix = |letter: char| {
            let ty = letter.to_digit(10).map_or(node.ty, |index| types[index as usize]);
            let count = if ty.elements > 1 { format!("v{}", ty.elements) } else { String::new() };
            format!(".{count}{}{}", if ty.class == Class::Float { 'f' } else { 'i' }, ty.bits)
        };
        let head = format!("{} @llvm.{callee}{}", node.ty, overloads.chars().map(suffix).collect::<String>());
        let types: Vec<String> = types.iter().map(Ty::to_string).collect();
        self.declarations.insert(format!("declare {head}({})\n", types.join(", ")));
        head
    }

    /// Returns the phi.
    fn branch(&mut self, id: Id, operands: &[Id]) -> String {
        let [then, otherwise, join] = ["then", "else", "join"].map(|part| format!("{}.{part}", &self.names[id][1..]));
        self.line(&format!("br {}, label %{then}, label %{otherwise}", self.typed(operands[0])));
        let incoming = [(1, then), (2, otherwise)].map(|(index, label)| {
            self.label(label);
            self.region(Some((id, index)));
            self.line(&format!("br label %{join}"));
            format!("[ {}, %{} ]", self.names[operands[index]], self.block)
        });
        self.label(join);
        format!("phi {} {}", self.program.nodes[id].ty, incoming.join(", "))
    }

    fn repeat(&mut self, id: Id, opcode: &str, operands: &[Id]) {
        let [name, first, step, count] = [id, operands[0], operands[1], operands[2]].map(|it| self.names[it].clone());
        let (ty, before) = (self.program.nodes[id].ty, self.block.clone());
        self.line(&format!("br label {name}.loop"));
        self.label(format!("{}.loop", &name[1..]));
        self.line(&format!("{name}.old = phi {ty} [ {first}, %{before} ], [ {name}, {name}.loop ]"));
        self.line(&format!("{name}.n = phi i32 [ 0, %{before} ], [ {name}.next, {name}.loop ]"));
        self.line(&format!("{name} = {opcode} {ty} {name}.old, {step}"));
        self.line(&format!("{name}.next = add i32 {name}.n, 1"));
        self.line(&format!("{name}.again = icmp ult i32 {name}.n, {count}"));
        self.line(&format!("br i1 {name}.again, label {name}.loop, label {name}.done"));
        self.label(format!("{}.done", &name[1..]));
    }

    fn typed(&self, id: Id) -> String {
        format!("{} {}", self.program.nodes[id].ty, self.names[id])
    }

    fn line(&mut self, text: &str) {
        self.body.extend(["  ", text, "\n"]);
    }

    fn label(&mut self, label: String) {
        self.body.extend([&label, ":\n"]);
        self.block = label;
    }
}

fn constant(ty: Ty, elements: &[u128]) -> String {
    let scalar = |bits: u128| match (ty.class, ty.bits) {
        (Class::Float, _) => {
            let value = format_of(ty).decode(bits as u64);
            let is_short = value.abs() < 1e9 && (value * 64.0).fract() == 0.0;
            if is_short { format!("{value:?}") } else { format!("0x{:016X}", value.to_bits()) }
        }
        (_, 1) => (bits == 1).to_string(),
        (_, width) => ((bits << (128 - width)).cast_signed() >> (128 - width)).to_string(),
    };
    match elements {
        &[only] => scalar(only),
        _ => format!(
            "<{}>",
            elements.iter().map(|&it| format!("{} {}", ty.times(1), scalar(it))).collect::<Vec<_>>().join(", ")
        ),
    }
}
