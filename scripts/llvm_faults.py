"""Tells a difference that a known fault of LLVM causes from one that nothing explains.

A function's name is no evidence. Compiled code is explained only if the IR has the pattern that the fault needs, and
the difference is gone once llc cannot see that pattern. It is hidden behind empty inline assembly, which changes no
value and adds no instruction, and the new code is checked against the IR as it was. A fault in waveproof would stay.

LLVM's tests hold the code of another release, so each of their wrong bodies was read, and is listed.
"""

import json
import re
import subprocess
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from tempfile import TemporaryDirectory

from llvm_mc import LLVM_BIN

PASSES = ("proved", "tested")
# Many times what found the difference.
TRIALS = 8192

TYPE = r"(?:<\d+ x \w+>|\w+)"
FLAGS = r"(?:(?:fast|nnan|ninf|nsz|arcp|contract|afn|reassoc|noundef) )*"


def definition(ir: str, value: str) -> str:
    found = re.search(rf"(?m)^ *{re.escape(value)} = (.*)", ir)
    return found[1] if found else ""


def hide(ir: str, values: Iterable[tuple[str, str]]) -> str:
    """Passes each value, given with its type, through inline assembly."""
    for ty, value in set(values):
        seen = f"%seen.{value[1:]}"
        hidden = f'  {seen} = \\1\n  {value} = call {ty} asm "", "=v,0"({ty} {seen})'
        ir = re.sub(rf"(?m)^ *{re.escape(value)} = (.*)", hidden, ir)
    return ir


def cast_from(ir: str, value: str) -> str:
    """The instruction whose bits a value is."""
    cast = re.match(rf"bitcast {TYPE} (%\S+) to", definition(ir, value))
    return definition(ir, cast[1]) if cast else ""


def hide_negated_selects(ir: str) -> str:
    negated = re.findall(rf"fneg {FLAGS}(<\d+ x float>) (%\S+)", ir)
    return hide(ir, ((ty, value) for ty, value in negated if cast_from(ir, value).startswith("select <")))


def hide_switch_results(ir: str) -> str:
    phis = re.findall(r"phi (i32|i64) (.*)", ir) if "  switch " in ir else []
    incoming = ((ty, value) for ty, operands in phis for value in re.findall(r"\[ (%[^,]+),", operands))
    return hide(ir, ((ty, value) for ty, value in incoming if not definition(ir, value).startswith("phi")))


def hide_signs(ir: str) -> str:
    readers = r"(?:@llvm\.(?:ctlz|cttz|bitreverse)\.\w+\(|[su]itofp (?:nneg )?)"
    operands = re.findall(rf"{readers}(i32|<\d+ x i32>) (%[\w.]+)", ir)
    return hide(ir, (it for it in operands if re.search(r"^fneg |@llvm\.fabs\.", cast_from(ir, it[1]))))


def hide_widened_halves(ir: str) -> str:
    widened = re.findall(rf"(%\S+) = fpext {FLAGS}<\d+ x half> \S+ to (<\d+ x float>)", ir)
    return hide(ir, ((ty, value) for value, ty in widened))


def hide_byte_ranges(ir: str) -> str:
    """The conversion goes to words first, which changes only the elements that were poison."""
    wide = r"%wide.\1 = \2 to <\3 x i32>\n  %\1 = trunc <\3 x i32> %wide.\1 to <\3 x i8>"
    conversion = r"%(\S+) = (fpto[su]i <\d+ x \w+> \S+) to <(\d+) x i8>"
    results = [(f"<{count} x i32>", f"%wide.{name}") for name, _, count in re.findall(conversion, ir)]
    return hide(re.sub(conversion, wide, ir), results)


@dataclass(frozen=True)
class Fault:
    """One that llc 22 has on libclc."""

    name: str
    """That of its file in corpus/llvm."""
    global_isel: bool
    signature: str
    """A pattern for what it leaves in the code."""
    avoid: Callable[[str], str]
    flag: str = ""
    """If avoiding it takes an instruction out of the code, an llc flag that avoids it too and keeps that one in."""


FAULTS = (
    Fault("negated-select-shared", False, r"v_cndmask_b32_e64 v\d+, \S+ -v\d+", hide_negated_selects),
    Fault("poison-reaches-neighbour", False, r"v_or_b(16|32)", hide_byte_ranges),
    Fault("divergent-switch", True, r"; %Flow", hide_switch_results),
    Fault("integer-operand-sign", True, r"v_(ffb[hl]|c[lt]z|bfrev|cvt_f\d+_[iu]32)", hide_signs),
    Fault("mix-high-half", True, r"v_fma_mix(?!.*op_sel:).*op_sel_hi", hide_widened_halves, "-mattr=-real-true16"),
)


def causes(waveproof: Path, source: Path, code: Path, mcpu: str) -> list[str]:
    """The faults that explain why a file from libclc-pairs differs from its IR: one if that is enough, or else none."""
    ir, text, global_isel = source.read_text(), code.read_text(), code.name.endswith(".gisel.s")
    suspects = [it for it in FAULTS if it.global_isel == global_isel and re.search(it.signature, text)]
    suspects = [it for it in suspects if it.avoid(ir) != ir]

    def passes(compiled: str, *llc_flags: str) -> bool:
        with TemporaryDirectory() as folder:
            output = Path(folder, "avoiding.s")
            llc = [LLVM_BIN / "llc", f"-mcpu={mcpu}", f"-global-isel={int(global_isel)}", *llc_flags, "-o", output]
            if subprocess.run(
                list(map(str, llc)), input=compiled.encode(), capture_output=True, check=False
            ).returncode:
                return False
            flags = ["--mcpu", mcpu, "--trials", str(TRIALS), "--no-prove", "--json"]
            ran = subprocess.run([waveproof, "check", source, output, *flags], capture_output=True, check=False)
        return bool(ran.stdout) and json.loads(ran.stdout)["results"][0]["verdict"] in PASSES

    def passes_without(faults: list[Fault]) -> bool:
        def avoiding(chosen: Iterable[Fault]) -> str:
            return reduce(lambda text, fault: fault.avoid(text), chosen, ir)

        flags = [it.flag for it in faults if it.flag]
        return passes(avoiding(faults)) and (not flags or passes(avoiding(it for it in faults if not it.flag), *flags))

    groups = [[it] for it in suspects] + [suspects] * (len(suspects) > 1)
    return next(([it.name for it in group] for group in groups if passes_without(group)), [])


FLOORS = "ieee ieee_nnan ieee_fneg nonieee nonieee_nnan non_ieee_fneg fabs fneg_fabs"
BALLOTS = "branch_divergent_simulated_negated_ballot_ne_zero_and branch_divergent_simulated_negated_ballot_eq_zero_and"

# The fault, the test, its functions, and the prefixes of their wrong bodies.
READ = (
    ("ctlz-narrow-select", "ctlz", "v_ctlz_i8_sel_eq_neg1 v_ctlz_i16_sel_eq_neg1", "SI VI GFX10 GFX11"),
    ("ctlz-narrow-select", "ctlz", "v_ctlz_i7_sel_eq_neg1", "SI VI GFX10 GFX11-TRUE16 GFX11-FAKE16"),
    ("ubfe-of-sign-bits", "llvm.amdgcn.ubfe", "bfe_u32_test_5 bfe_u32_test_7 bfe_u32_constant_fold_test_4", "SI VI"),
    ("roundeven-f64-zero", "roundeven", "v_roundeven_f64 v_roundeven_f64_fneg v_roundeven_v2f64", "GFX6 SDAG_GFX6"),
    ("compare-chain-signalling-nan", "combine_andor_with_cmps", "test107", "GCN"),
    ("compare-chain-signalling-nan", "combine_andor_with_cmps", "test108 test111 test112 test117", "GFX11"),
    ("negated-ballot-branch", "llvm.amdgcn.ballot.i32", BALLOTS, "CHECK"),
    ("negated-ballot-branch", "llvm.amdgcn.ballot.i64", BALLOTS, "CHECK"),
    ("inverse-ballot-branch", "llvm.amdgcn.inverse.ballot.i64", "inverse_ballot_branch", "GISEL_W32 GISEL_W64"),
    ("floor-f64-fract", "gisel-floor.f64.new", " ".join(f"v_floor_f64_{it}" for it in FLOORS.split()), "GFX6"),
    ("floor-f64-fract", "gisel-floor.f64.new", "s_floor_f64 s_floor_f64_fneg", "GFX6"),
    ("floor-f64-fract", "gisel-floor.f64.new", "s_floor_f64_fabs s_floor_f64_fneg_fabs", "GFX6"),
    ("divide-24-bits", "udiv", "v_udiv_i24", "SI VI GCN GFX1030"),
    ("divide-24-bits", "udiv64", "v_test_udiv24_i64", "GCN"),
    ("divide-24-bits", "udiv.i64", "v_udiv_i64_24bit v_udiv_v2i64_24bit", "CGP"),
    ("divide-24-bits", "urem.i32", "v_urem_i32_24bit v_urem_v2i32_24bit", "CGP"),
    ("half-select-quiets", "v_cndmask", "v_cndmask_abs_neg_f16", "SI"),
    ("lds-before-m0", "gisel-load-unaligned.old", "load_lds_v3i32_align1 load_lds_v4i32_align1", "GFX7"),
    ("scalar-parts-misaligned", "gfx12_scalar_subword_loads.new", "test_s_load_i16_sgpr test_s_load_u16_sgpr", "GCN"),
    ("d16-load-in-flight", "rotl", "test_rotl_i16", "GFX11-TRUE16"),
    ("d16-load-in-flight", "rotr", "test_rotr_i16", "GFX11-TRUE16"),
    ("mad-overlaps-source", "mul", "v_mul_i96 v_mul_i128 s_mul_u64_zext_with_vregs", "GFX11"),
)
WRONG_BODIES = {
    (test, function, prefix): fault
    for fault, test, functions, prefixes in READ
    for function in functions.split()
    for prefix in prefixes.split()
}
