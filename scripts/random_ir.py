"""Random LLVM IR that has one defined result, for the GPU and for the host.

A case is a kernel that loads from an input buffer, computes, and stores to an output buffer. Both buffers are rows of
one slot for each lane. Nothing depends on poison, on a NaN's bits, or on whether the compiler flushes a denormal.
"""

import random
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from ir_values import FLOATS, Type, random_bits

LANES = 64
SLOT_BYTES = 32
ROW_BYTES = LANES * SLOT_BYTES
ROWS_PER_TYPE = 8
OUTPUT_ROWS = 12
STORED = ("i8", "i16", "i32", "i64", "i128", *FLOATS)
ELEMENTS = (*STORED, "i1", "i16", "i16", "i32", "i32", "i32", "i64", "half", "half", "float", "float", "odd")
I1, I32 = Type("i1"), Type("i32")
GLOBAL, LDS, CONSTANT, PRIVATE = (f"ptr addrspace({space})" for space in (1, 3, 4, 5))


@dataclass(frozen=True)
class Value:
    type: Type
    name: str

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


@dataclass(frozen=True)
class Setting:
    """What the IR will be compiled for. Some of it is left out where llc lacks it or gets it wrong."""

    generation: int
    is_global_isel: bool
    has_flat_scratch: bool


def random_input(rng: random.Random) -> bytes:
    """The input buffer: some rows of each stored type."""
    kinds = (Type(element) for element in STORED for _ in range(ROWS_PER_TYPE))
    elements = (kind for kind in kinds for _ in range(ROW_BYTES * 8 // kind.bits))
    return b"".join(random_bits(rng, kind).to_bytes(kind.bits // 8, "little") for kind in elements)


def for_gpu(text: str) -> str:
    return re.sub(r"(?m)^(host |; ).*\n|^gpu ", "", text)


def for_host(text: str) -> str:
    text = re.sub(r"(?m)^gpu .*\n|^host |(,? addrspace\(\d\))| inreg| syncscope\(\S+\)|, !amdgpu\S+ !\{\}", "", text)
    return text.replace("addrspacecast", "bitcast")


@dataclass
class Builder:
    """Writes one function. A line that starts with `gpu` or `host` is for that side alone."""

    rng: random.Random
    name: str
    elements: list[str]
    flushes: bool
    """Whether f32 denormals are flushed. No f32 value is then denormal: the host flushes by hand."""
    uniformity: float
    setting: Setting
    operations: list["Operation"]
    globals: list[str] = field(default_factory=list)
    allocas: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    pool: list[Value] = field(default_factory=list)
    used: set[Value] = field(default_factory=set)
    block: str = "entry"
    depth: int = 0
    count: int = 0

    def fresh(self, prefix: str) -> str:
        self.count += 1
        return f"{prefix}{self.count}"

    def do(self, text: str) -> None:
        self.lines.append(f"  {text}")

    def let(self, text: str) -> str:
        name = self.fresh("%v")
        self.do(f"{name} = {text}")
        return name

    def emit(self, kind: Type, text: str) -> Value:
        return Value(kind, self.let(text))

    def binary(self, opcode: str, a: Value, b: Value | int) -> Value:
        kind = a.type.of("i1") if "cmp" in opcode else a.type
        return self.emit(kind, f"{opcode} {a}, {a.type.splat(b) if isinstance(b, int) else b.name}")

    def select(self, condition: Value, a: Value, b: Value | int) -> Value:
        other = Value(a.type, a.type.splat(b)) if isinstance(b, int) else b
        return self.emit(a.type, f"select {condition}, {a}, {other}")

    def cast(self, opcode: str, value: Value, kind: Type) -> Value:
        return value if value.type == kind else self.emit(kind, f"{opcode} {value} to {kind}")

    def call(self, name: str, *arguments: Value, kind: Type | None = None) -> Value:
        kind = kind or arguments[0].type
        return self.emit(kind, f"call {kind} @llvm.{name}({', '.join(map(str, arguments))})")

    def start(self, block: str) -> None:
        self.lines.append(f"{block}:")
        self.block = block

    @contextmanager
    def scope(self) -> Iterator[None]:
        """What is computed inside does not dominate what follows."""
        size, self.depth = len(self.pool), self.depth + 1
        yield
        del self.pool[size:]
        self.depth -= 1

    def type(self, wanted: Callable[[Type], bool] = lambda _: True) -> Type:
        """A type for an operation: mostly one that a recent value has."""
        recent = [value.type for value in self.pool[-4:] if wanted(value.type)]
        if recent and self.rng.random() < 0.75:
            return self.rng.choice(recent)
        while True:
            element = self.rng.choice(self.elements if self.rng.random() < 0.9 else ELEMENTS)
            kind = Type(f"i{self.rng.randint(2, 63)}" if element == "odd" else element)
            if element != "odd" and kind.bits < 128 and self.rng.random() < 0.3:
                kind = Type(element, min(self.rng.choice((2, 2, 2, 3, 4, 8)), SLOT_BYTES * 8 // kind.bits))
            if wanted(kind) and self.allows(kind):
                return kind

    def allows(self, kind: Type) -> bool:
        # Before gfx8 llc truncates to bfloat, and computes halves with excess precision.
        if kind.is_float and kind.bits == 16 and self.setting.generation < 8:
            return False
        # The GPU flushes a bfloat result before it rounds, which the host cannot imitate.
        if kind.element == "bfloat" and self.flushes:
            return False
        # GlobalISel takes bfloat for half, and sign-extends from bits 33 to 63 out of the wrong word.
        return not (self.setting.is_global_isel and (kind.element == "bfloat" or 32 < kind.bits < 64))

    def constant(self, kind: Type) -> Value:
        elements = [random_bits(self.rng, kind) for _ in range(kind.count)]
        if kind.is_float:
            is_flushed = self.flushes and kind.element == "float"
            elements = [0 if kind.is_nan(x) or is_flushed and not x & kind.infinity else x for x in elements]
        return Value(kind, kind.splat(elements[0]) if self.rng.random() < 0.5 else kind.literal(elements))

    def value(self, kind: Type) -> Value:
        """An earlier result, or else an input."""
        known = [value for value in self.pool if value.type == kind]
        unused = [value for value in known if value not in self.used]
        if unused or known and self.rng.random() < 0.5:
            value = self.rng.choice(unused or known)
        else:
            value = self.input(kind)
            self.pool.append(value)
        self.used.add(value)
        return value

    def operand(self, kind: Type) -> Value:
        return self.constant(kind) if self.rng.random() < 0.25 else self.value(kind)

    def input(self, kind: Type) -> Value:
        stored = stored_type(kind)
        offset = (STORED.index(stored.element) * ROWS_PER_TYPE + self.rng.randrange(ROWS_PER_TYPE)) * ROW_BYTES
        if self.rng.random() < self.uniformity:
            pointer = self.let(f"getelementptr i8, {GLOBAL} %in, i32 {offset + self.rng.randrange(LANES) * SLOT_BYTES}")
        else:
            pointer = self.let(f"getelementptr i8, {GLOBAL} %own_in, i32 {offset}")
        loaded = self.emit(stored, f"load {stored}, {GLOBAL} {pointer}, align {self.rng.choice((1, 4, 4, 4, 16, 16))}")
        return self.flushed(self.cast("trunc", loaded, kind))

    def flushed(self, value: Value) -> Value:
        if not self.flushes or value.type.element != "float":
            return value
        bits = self.cast("bitcast", value, value.type.as_int)
        is_normal = self.binary("icmp ne", self.binary("and", bits, value.type.infinity), 0)
        kept = self.binary("or", self.cast("sext", is_normal, bits.type), 1 << value.type.bits - 1)
        return self.cast("bitcast", self.binary("and", bits, kept), value.type)

    def rounded(self, value: Value) -> Value:
        """The result of arithmetic, which the GPU flushes by itself."""
        first = len(self.lines)
        flushed = self.flushed(value)
        if flushed != value:
            self.lines[first:] = [f"host {line}" for line in self.lines[first:]]
            self.lines.append(f"gpu   {flushed.name} = bitcast {value} to {value.type}")
        return flushed

    def number(self, value: Value) -> Value:
        """Zero in place of a NaN, whose bits are not defined."""
        return self.select(self.binary("fcmp ord", value, value), value, 0) if value.type.is_float else value

    def compute(self, steps: int) -> None:
        for _ in range(steps):
            step, known, block = self.fresh(f"{self.name}."), len(self.pool), self.block
            self.lines.append(f"; step {step}")
            if value := self.rng.choice(self.operations)(self):
                self.pool.append(value)
            with self.aside(f"instead of {step}"):
                if self.block != block:
                    self.do(f"br label %{self.block}")
                    self.start(self.block)
                for value in dict.fromkeys(value for value in self.pool[known:] if value not in self.pool[:known]):
                    self.do(f"{value.name} = freeze {self.input(value.type)}")

    @contextmanager
    def aside(self, label: str) -> Iterator[None]:
        """Writes comments that a smaller variant of the case can turn into code."""
        first = len(self.lines)
        yield
        self.lines[first:] = [f"; {label}: {line}" for line in [*self.lines[first:], ""]]

    def output(self, value: Value, row: int) -> None:
        stored = self.cast(self.rng.choice(("zext", "sext")), value, stored_type(value.type))
        pointer = self.let(f"getelementptr i8, {GLOBAL} %own_out, i32 {row * ROW_BYTES}")
        self.do(f"store {stored}, {GLOBAL} {pointer}, align {self.rng.choice((1, 4, 16, 16, 16))} ; output {row}")

    def define(self, gpu_head: str, host_head: str) -> str:
        mode = '"denormal-fp-math-f32"="preserve-sign,preserve-sign"' * self.flushes
        return "\n".join(
            [
                f'gpu define {gpu_head} {mode} "amdgpu-flat-work-group-size"="1,64" {{',
                f"host define {host_head} {{",
                "entry:",
                *self.allocas,
                *(["gpu   %lane = call i32 @llvm.amdgcn.workitem.id.x()"] if "amdgpu_kernel" in gpu_head else []),
                f"  %slot = mul i32 %lane, {SLOT_BYTES}",
                f"  %own_in = getelementptr i8, {GLOBAL} %in, i32 %slot",
                f"  %own_out = getelementptr i8, {GLOBAL} %out, i32 %slot",
                *self.lines,
                "}\n",
            ]
        )


Operation = Callable[[Builder], Value | None]


def stored_type(kind: Type) -> Type:
    """The narrowest type in memory that holds it."""
    return kind if kind.is_float else kind.of(f"i{max(8, 1 << (kind.bits - 1).bit_length())}")


@dataclass(frozen=True)
class Case:
    name: str
    text: str
    outputs: list[Type]
    """What each row of the output buffer holds."""
    values: list[Type]
    """How each value that could be an output would be stored."""

    def narrowed(self) -> Iterator["Case"]:
        """Variants with one output: each value in turn, and then each of this case's own outputs."""
        silent = re.sub(r"(?m)^  .*; output \d+\n", "", self.text)
        for index, kind in enumerate(self.values):
            yield replace(self, text=silent.replace(f"; show {index}: ", ""), outputs=[kind])
        for row in range(len(self.outputs)):
            yield replace(self, text=re.sub(rf"(?m)^  .*; output (?!{row}$)\d+\n", "", self.text))

    def steps(self) -> list[str]:
        return re.findall(r"(?m)^; step (.*)", self.text)

    def without(self, step: str) -> "Case":
        """Inputs take the place of the step's results, which keeps the case free of poison."""
        marker = f"; instead of {step}: "
        text = re.sub(rf"(?s); step {re.escape(step)}\n.*?(?={re.escape(marker)})", "", self.text)
        return replace(self, text=text.replace(marker, ""))


def random_case(name: str, rng: random.Random, setting: Setting, operations: list[Operation]) -> Case:
    elements = rng.sample(ELEMENTS, rng.randint(1, 3))
    chosen = operations if rng.random() < 0.5 else rng.sample(operations, 6)
    b = Builder(rng, name, elements, rng.random() < 0.25, rng.choice((0, 0, 0.3, 0.5, 1)), setting, chosen)
    b.compute(rng.randint(3, 12))
    results = ([value for value in b.pool if value not in b.used] or [b.value(I32)])[-OUTPUT_ROWS:]
    for row, value in enumerate(results):
        b.output(value, row)
    for index, value in enumerate(b.pool):
        with b.aside(f"show {index}"):
            b.output(value, 0)
    b.do("ret void")
    parameters = f"{GLOBAL} noalias readonly %in, {GLOBAL} noalias %out"
    body = b.define(f"amdgpu_kernel void @{name}({parameters})", f"void @{name}({parameters}, i32 %lane)")
    outputs, values = ([stored_type(value.type) for value in some] for some in (results, b.pool))
    return Case(name, "\n".join([*b.globals, body]), outputs, values)
