"""A kernel that runs one instruction on given operands, and those operands.

Both buffers are rows of one word for each work-item. The kernel is LLVM IR around inline assembly, so that the compiler
sees to the ABI of each generation.
"""

import random
import re
import struct
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from llvm_mc import generation

INPUT_ROWS = 128
WINDOW = ["memory+0", "memory+4", "memory+8", "memory+12"]
# The registers that inline assembly cannot name pass through these.
CARRIERS = {
    "mode": "s64",
    "scc": "s65",
    "vcc_lo": "s66",
    "vcc_hi": "s67",
    "m0": "s68",
    "exec_lo": "s69",
    "exec_hi": "s70",
}
SPARE = "s71"
# Its bit in MODE.
FP16_OVFL = 23
# More than the 19 wait states after the slowest matrix instruction.
PAUSE = ["s_nop 7"] * 3


@dataclass(frozen=True)
class Instruction:
    mnemonic: str
    lanes: int
    text: str
    reads: list[str]
    writes: list[str]
    space: str | None
    address: list[str]
    is_range: bool

    def inputs(self) -> dict[str, int]:
        """The row of each. What is written is an input too, since a part of it may be kept."""
        names = [it for it in dict.fromkeys(self.reads + self.writes) if re.fullmatch(r"[sva]\d+|scc|vcc_..|m0", it)]
        rows, free = {"mode": 0} if "mode" in self.reads else {}, [2, 1]
        for name in names + WINDOW * bool(self.space):
            if name not in self.address and not (name == "m0" and self.space):
                # The odd rows suit the upper half of an f64.
                parity = int(name[-1]) % 2 if name[-1].isdigit() else 0
                rows[name], free[parity] = free[parity], free[parity] + 2
        return rows

    def outputs(self) -> list[str]:
        return self.writes + WINDOW * bool(self.space)


def assembly(instruction: Instruction, mcpu: str) -> list[str]:
    def setting(name: str, carrier: str) -> Iterator[str]:
        if name != "mode":
            yield f"s_bitcmp1_b32 {carrier}, 0" if name == "scc" else f"s_mov_b32 {name}, {carrier}"
            return
        yield f"s_setreg_b32 hwreg(HW_REG_MODE, 0, {8 if version >= 12 else 10}), {carrier}"
        if version >= 9:
            yield f"s_lshr_b32 {SPARE}, {carrier}, {FP16_OVFL}"
            yield from ("s_nop 2", f"s_setreg_b32 hwreg(HW_REG_MODE, {FP16_OVFL}, 1), {SPARE}")

    def getting(name: str, carrier: str) -> str:
        return f"s_cselect_b32 {carrier}, 1, 0" if name == "scc" else f"s_mov_b32 {carrier}, {name}"

    version = generation(mcpu)
    waits = ["s_wait_loadcnt_dscnt 0", "s_wait_storecnt 0"] if version >= 12 else ["s_waitcnt 0"]
    waits += ["s_waitcnt_vscnt null, 0"] * (version in (10, 11)) + ["s_waitcnt_depctr 0"] * (version >= 10) + PAUSE
    return [
        *waits,
        *["s_mov_b32 m0, -1"] * bool(instruction.space),
        *(line for it in CARRIERS.items() if it[0] in instruction.inputs() for line in setting(*it)),
        *waits,
        instruction.text,
        *waits,
        *(getting(*it) for it in CARRIERS.items() if it[0] in instruction.writes),
        "s_mov_b32 exec_lo, -1" if instruction.lanes == 32 else "s_mov_b64 exec, -1",
        *waits,
    ]


def kernel(instruction: Instruction, mcpu: str, items: int) -> str:
    lanes, outputs = instruction.lanes, instruction.outputs()
    pointer = "ptr addrspace(3)" if instruction.space == "lds" else "ptr addrspace(1)"

    def cell(name: str, buffer: str, row: int) -> Iterator[str]:
        yield f"%{name}.index = add i32 %item, {row * items}"
        yield f"%{name}.at = getelementptr i32, ptr addrspace(1) %{buffer}, i32 %{name}.index"

    def body() -> Iterator[str]:
        yield "%lane = call i32 @llvm.amdgcn.workitem.id.x()\n%group = call i32 @llvm.amdgcn.workgroup.id.x()"
        yield f"%first = mul i32 %group, {lanes}\n%item = add i32 %first, %lane"
        # Each work-item has sixteen bytes to access: in LDS, or in rows that follow its results.
        if instruction.space == "lds":
            yield f"%window = getelementptr <4 x i32>, {pointer} @lds, i32 %lane"
        else:
            yield f"%rest = getelementptr i32, {pointer} %out, i32 {len(outputs) * items}"
            yield f"%window = getelementptr <4 x i32>, {pointer} %rest, i32 %item"
        yield f"%wide = ptrtoint {pointer} %window to i64\n%high = lshr i64 %wide, 32"
        yield "%address0 = trunc i64 %wide to i32\n%address1 = trunc i64 %high to i32"
        yield from (f"%word{n} = getelementptr i32, {pointer} %window, i32 {n}" for n in range(4))
        operands = {name: f"%address{n}" for n, name in enumerate(instruction.address)}
        for name, row in instruction.inputs().items():
            yield from cell(f"in{row}", "in", row)
            yield f"%in{row} = load i32, ptr addrspace(1) %in{row}.at"
            if name in WINDOW:
                yield f"store i32 %in{row}, {pointer} %word{WINDOW.index(name)}"
            elif re.match(r"[va]\d", name):
                operands[name] = f"%in{row}"
            else:
                yield f"%uniform{row} = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %in{row})"
                operands[CARRIERS.get(name, name)] = f"%uniform{row}"
        results = [CARRIERS.get(name, name) for name in instruction.writes] or [CARRIERS["scc"]]
        results += [CARRIERS["mode"]] * (len(results) == 1)
        constraints = [f"={{{it}}}" for it in results] + [f"{{{it}}}" for it in operands]
        returned, text = f"{{{', '.join(['i32'] * len(results))}}}", "\\0A".join(assembly(instruction, mcpu))
        arguments = ", ".join(f"i32 {value}" for value in operands.values())
        clobbers = ",".join(f"~{{{it}}}" for it in ("vcc", "scc", "memory", SPARE))
        yield f'%all = call {returned} asm sideeffect "{text}", "{",".join(constraints)},{clobbers}"({arguments})'
        yield 'fence syncscope("agent") seq_cst'
        for row, name in enumerate(outputs):
            load = f"load i32, {pointer} %word{WINDOW.index(name)}" if name in WINDOW else None
            yield f"%out{row} = {load or f'extractvalue {returned} %all, {row}'}"
            yield from cell(f"out{row}", "out", row)
            yield f"store i32 %out{row}, ptr addrspace(1) %out{row}.at"

    return "\n".join(
        [
            f"@lds = internal addrspace(3) global [{lanes} x <4 x i32>] poison, align 16",
            "define amdgpu_kernel void @capture(ptr addrspace(1) %in, ptr addrspace(1) %out) #0 {",
            *body(),
            "ret void\n}",
            f'attributes #0 = {{ nounwind "amdgpu-flat-work-group-size"="{lanes},{lanes}" }}\n',
        ]
    )


def operands(groups: int, lanes: int, seed: int) -> bytes:
    """Each group has one kind of number, so that a matrix is not always spoilt by a NaN. Row 0 is MODE."""
    rng = random.Random(seed)

    def edge(bits: int, exponent_bits: int) -> int:
        fraction_bits, top = bits - 1 - exponent_bits, (1 << exponent_bits) - 1
        exponent = rng.choice((0, 0, 1, 2, top // 2 - 1, top // 2, top - 1, top, top, rng.randrange(top)))
        half = 1 << fraction_bits - 1
        fraction = rng.choice((0, 0, 1, half, 2 * half - 1, rng.getrandbits(fraction_bits)))
        return rng.getrandbits(1) << bits - 1 | exponent << fraction_bits | fraction

    def ordinary(code: str, keep: slice = slice(None)) -> int:
        return int.from_bytes(struct.pack(f"<{code}", rng.gauss(0, 2))[keep], "little")

    kinds: list[Callable[[int], int]] = [
        lambda _: edge(32, 8),
        lambda _: edge(16, 5) << 16 | edge(16, 5),
        lambda _: edge(16, 8) << 16 | edge(16, 8),
        lambda row: edge(32, 11) if row % 2 else rng.choice((0, 0, 1, 0xFFFFFFFF, rng.getrandbits(32))),
        lambda _: ordinary("f"),
        lambda _: ordinary("e") << 16 | ordinary("e"),
        lambda _: ordinary("f", slice(2, 4)) << 16 | ordinary("f", slice(2, 4)),
        lambda row: ordinary("d", slice(4, 8)) if row % 2 else rng.getrandbits(32),
        lambda _: rng.getrandbits(32) & 0xBFBFBFBF | 0x20202020,
        lambda _: rng.randrange(-4, 70) & 0xFFFFFFFF,
        lambda _: rng.getrandbits(32),
    ]
    kinds.append(lambda row: rng.choice(kinds[:-1])(row))
    modes = [0x3F0 if group < groups // 2 else rng.getrandbits(FP16_OVFL + 1) for group in range(groups)]
    words = array("I", (mode for mode in modes for _ in range(lanes)))
    for row in range(1, INPUT_ROWS):
        words.extend(kinds[group % len(kinds)](row) for group in range(groups) for _ in range(lanes))
    return words.tobytes()
