"""Inputs for timing each command: a usual size, and ten times that."""

import random
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cargo import ROOT
from llvm_mc import LLVM_BIN

TARGET = ("-mtriple=amdgcn-amd-amdhsa", "-mcpu=gfx1030")
FUNCTIONS = 500
OPERATIONS = 1000
INTEGER_OPERATIONS = ("add", "sub", "and", "or", "xor", "mul")
LOOP = """\
loop:
    v_mad_u32_u24 v0, v0, 3, s0
    v_cmp_gt_u32 vcc_lo, v0, v1
    v_cndmask_b32 v1, v1, v0, vcc_lo
    s_sub_u32 s0, s0, 1
    s_cbranch_scc0 loop
"""


@dataclass(frozen=True)
class Workload:
    name: str
    usual_size: str
    arguments: tuple[str, ...]
    is_library: bool = False


def operation(rng: random.Random, result: str, values: list[str]) -> list[str]:
    a, b, c = values[-1], rng.choice(values[-6:]), rng.choice(values[-6:])
    match rng.randrange(10):
        case 0 | 1:
            return [f"{result} = {rng.choice(('shl', 'lshr', 'ashr'))} i32 {a}, {rng.randrange(1, 8)}"]
        case 2:
            return [f"{result}.c = icmp ult i32 {a}, {b}", f"{result} = select i1 {result}.c, i32 {a}, i32 %z"]
        case 3:
            return [f"{result} = call i32 @llvm.fshl.i32(i32 {a}, i32 {b}, i32 {rng.randrange(1, 32)})"]
        case 4:
            address = f"{result}.p = getelementptr i32, ptr addrspace(1) %p, i32 {rng.randrange(64)}"
            return [
                address,
                f"{result}.v = load i32, ptr addrspace(1) {result}.p",
                f"{result} = xor i32 {result}.v, {a}",
            ]
        case _:
            other = rng.choice((c, "%y", str(rng.randrange(1 << 16))))
            return [f"{result} = {rng.choice(INTEGER_OPERATIONS)} i32 {a}, {other}"]


def function(name: str, rng: random.Random, operations: int) -> str:
    """Integer arithmetic and loads, with a store under a divergent branch after every twelve operations."""
    values, lines = ["%z", "%y", "%x"], []
    for n in range(operations):
        lines += operation(rng, f"%v{n}.a", values)
        lines.append(f"%v{n} = {rng.choice(('add', 'xor'))} i32 %v{n}.a, {values[-2]}")
        values.append(f"%v{n}")
        if n % 12 == 11:
            lines += [f"%c{n} = icmp slt i32 %v{n}, %z", f"br i1 %c{n}, label %then{n}, label %next{n}", f"then{n}:"]
            lines += [f"store i32 %v{n}, ptr addrspace(1) %p", f"br label %next{n}", f"next{n}:"]
    head = f"define i32 @{name}(i32 %x, i32 %y, i32 %z, ptr addrspace(1) %p) {{\n"
    return head + "".join(f"  {line}\n" for line in [*lines, f"ret i32 {values[-1]}"]) + "}\n"


def llc(source: str, *flags: str) -> str:
    command = [str(LLVM_BIN / "llc"), *TARGET, *flags]
    return subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout


def with_checks(source: str, assembly: str) -> str:
    """The file as `update_llc_test_checks.py` would leave it."""
    bodies = dict(re.findall(r"(?ms)^(\w+): +; @\w+\n(.*?)^\.Lfunc_end", assembly))

    def checked(head: re.Match[str]) -> str:
        first, *rest = bodies[head[1]].replace("\t", "   ").splitlines()
        lines = [f"CHECK-LABEL: {head[1]}:", f"CHECK: {first}", *(f"CHECK-NEXT: {line}" for line in rest)]
        return head[0] + "".join(f"; {line}\n" for line in lines)

    return f"; RUN: llc {' '.join(TARGET)} < %s | FileCheck %s\n" + re.sub(r"define i32 @(\w+).*\n", checked, source)


def write_inputs(folder: Path, scale: int) -> None:
    rng = random.Random(scale)
    many = "".join(function(f"f{n}", rng, rng.randint(1, 14)) for n in range(FUNCTIONS * scale))
    files = {"loop.s": LOOP}
    for name, source in (("many", many), ("long", function("f", rng, OPERATIONS * scale))):
        files |= {f"{name}.ll": source, f"{name}.s": llc(source), f"{name}-gisel.s": llc(source, "-global-isel")}
        files[f"{name}-O0.s"] = llc(source, "-O0")
    files |= {"old.ll": with_checks(many, files["many.s"]), "new.ll": with_checks(many, files["many-gisel.s"])}
    rules = (ROOT / "optimizer" / "rules" / "bit-fields.rules").read_text()
    head, first, rest = rules.partition("\nrule ")
    copies = (re.sub(r"(?m)^(rule \S+)", rf"\1-{copy}", first + rest) for copy in range(scale))
    files["some.rules"] = head + "".join(copies)
    for name, text in files.items():
        (folder / name).write_text(text)


def workloads(scale: int) -> Iterator[Workload]:
    """Each runs in a folder that `write_inputs` has filled."""
    many, long = f"{FUNCTIONS} short functions", f"a function of {OPERATIONS:,} operations"
    for stem, size in (("many", many), ("long", long)):
        pair = (f"{stem}.s", f"{stem}-O0.s", "--live-out=v0")
        yield Workload("check", size, ("check", *pair))
        yield Workload("check --no-prove", size, ("check", *pair, "--no-prove", "--trials=1024"))
        yield Workload("check IR", size, ("check", f"{stem}.ll", f"{stem}.s"))
        yield Workload("opt", size, ("opt", f"{stem}-O0.s", "-o", "out.s"))
    for call in ("parse", "run", "check"):
        yield Workload(call, many, (call, "many.s", "many-O0.s"), is_library=True)
    yield Workload("optimize", many, ("optimize", "many.s", "many-O0.s"), is_library=True)
    yield Workload("lit", many, ("lit", "old.ll"))
    yield Workload("diff", many, ("diff", "old.ll", "new.ll"))
    yield Workload("prove", "a file of rules", ("prove", "some.rules"))
    yield Workload("run", long, ("run", "long.s"))
    loop = ("loop.s", "--mcpu=gfx1100")
    yield Workload("run", "100,000 steps", ("run", *loop, f"--set=s0={20_000 * scale - 1}"))
    yield Workload("trace", "10,000 steps", ("trace", *loop, f"--set=s0={2000 * scale - 1}"))
    yield Workload("trace --html", "10,000 steps", ("trace", *loop, f"--set=s0={2000 * scale - 1}", "--html=out.html"))
    yield Workload("fuzz opt", "2,000 programs", ("fuzz", "opt", "--out=campaign", f"--count={2000 * scale}"))
    llc_campaign = ("fuzz", "llc", "--out=campaign", f"--llc={LLVM_BIN / 'llc'}", f"--count={500 * scale}")
    yield Workload("fuzz llc", "500 functions", llc_campaign)
    yield Workload("explain", "one instruction", ("explain", "v_perm_b32"))
    yield Workload("lesson", "the list", ("lesson",))
