"""Finds one sample of each instruction form on each instruction set, for generate-forms and conformance-asm.

Disassembling every opcode gives candidates, and the assembler says which of them each instruction set takes. That
also covers gfx6 and gfx7, which LLVM cannot disassemble, and shows the aliases.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import NamedTuple

from llvm_mc import ISAS, Assembled, assemble, assemble_with, disassemble, generation, mnemonics

LITERAL = 0x1234
SUFFIX = re.compile(r"(_e32|_e64_dpp|_e64|_sdwa|_dpp)?$")
# Only the names of these are listed. Their operands are kept as text.
LOOSE = re.compile(r"image_")
MATRIX = re.compile(r"v_(mfma|smfmac|wmma|swmmac)_(?!ld_)")
# Aliases that are no mnemonic on any instruction set.
SHORTHANDS = ("v_accvgpr_read", "v_accvgpr_write")
# Modifiers without which some form does not assemble.
SELECTING = ("gds", "lds", "glc", "sc0", "th:TH_ATOMIC_RETURN")
# These operands have a syntax of their own, which a plain number can replace.
NAMED_FIELD = re.compile(r"(hwreg|sendmsg|gpr_idx|[a-z]+cnt|instid\d|instskip)\(.*?\)|depctr_\w+\(\d+\)|UC_VERSION\w+")


class Space(NamedTuple):
    """An encoding: its fixed bits, its opcode field, and ways to fill the rest under which each opcode decodes."""

    name: str
    generations: range
    prefix: int
    prefix_bits: int
    opcode_shift: int = 0
    opcode_bits: int = 0
    fills: tuple[int, ...] = (0,)
    size: int = 8


def combinations(*choices: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(map(sum, product(*choices)))


def gfx(first: int, last: int = 12) -> range:
    return range(first, last + 1)


K = LITERAL << 32
V0 = 256
SOURCES = combinations((0, V0 << 32), (0, V0 << 41), (0, V0 << 50))
PACKED_SOURCES = combinations(SOURCES, (0, 1 << 14 | 3 << 59))
SADDR = (0, 0x7C << 48, 0x7D << 48, 0x7F << 48)
SEGMENTS = (0, 1 << 14, 2 << 14)
# Longer prefixes come first.
SPACES = (
    Space("sop1", gfx(6), 0xBE800000, 9, 8, 8, (0, 125), 4),
    Space("sopc", gfx(6), 0xBF000000, 9, 16, 7, size=4),
    Space("sopp", gfx(6), 0xBF800000, 9, 16, 7, (0, 1), 4),
    Space("sopk", gfx(6), 0xB0000000, 4, 23, 5, (K,)),
    Space("sop2", gfx(6), 0x80000000, 2, 23, 7, (K,)),
    Space("vop1", gfx(6), 0x7E000000, 7, 9, 8, (0, V0), 4),
    Space("vopc", gfx(6), 0x7C000000, 7, 17, 8, (V0,), 4),
    Space("vop2", gfx(6), 0, 1, 25, 6, (V0 + K,)),
    Space("smem", gfx(6, 7), 0xC0000000, 5),
    Space("smem", gfx(8, 9), 0xC0000000, 6, 18, 8),
    Space("smem", gfx(10, 11), 0xF4000000, 6, 18, 8),
    Space("smem", gfx(12), 0xF4000000, 6, 13, 8),
    Space("vop3p", gfx(9, 9), 0xD3800000, 9, 16, 7, PACKED_SOURCES),
    Space("vinterp", gfx(11), 0xCD000000, 8, 16, 7, SOURCES),
    Space("ldsdirect", gfx(11), 0xCE000000, 8, 20, 2, size=4),
    Space("vop3p", gfx(10), 0xCC000000, 8, 16, 7, PACKED_SOURCES),
    Space("vop3", gfx(6, 9), 0xD0000000, 6, 16, 10, SOURCES),
    Space("vop3", gfx(10), 0xD4000000, 6, 16, 10, combinations(SOURCES, (0, 0x7E))),
    Space("vintrp", gfx(8, 9), 0xD4000000, 6, 16, 2, size=4),
    Space("vintrp", gfx(6, 10), 0xC8000000, 6, 16, 2, size=4),
    Space("vopd", gfx(11), 0xCA000000, 0, 17, 5, (0x80 + (V0 << 32) + (K << 32),), 12),
    Space("ds", gfx(6, 9), 0xD8000000, 6, 17, 8, (0, 1 << 16)),
    Space("ds", gfx(10), 0xD8000000, 6, 18, 8, (0, 1 << 17)),
    Space("flat", gfx(7, 9), 0xDC000000, 6, 18, 7, combinations(SEGMENTS, SADDR, (0, 1 << 13), (0, 1 << 16))),
    Space("flat", gfx(10, 10), 0xDC000000, 6, 18, 7, combinations(SEGMENTS, SADDR, (0, 1 << 12, 1 << 16))),
    Space("flat", gfx(11, 11), 0xDC000000, 6, 18, 7, combinations((0, 1 << 16, 2 << 16), SADDR, (0, 1 << 14, 1 << 55))),
    Space(
        "flat", gfx(12), 0xEC000000, 6, 14, 8, combinations((0, 1 << 24, 2 << 24), (0, 0x7C), (0, 1 << 49, 1 << 52)), 12
    ),
    Space("mubuf", gfx(6, 11), 0xE0000000, 6, 18, 8, (0, 1 << 16, 3 << 14, 1 << 15)),
    Space("mtbuf", gfx(6, 11), 0xE8000000, 6, 15, 4),
    Space("mubuf", gfx(12), 0xC4000000, 6, 14, 8, (1 << 55, 1 << 55 | 1 << 52), 12),
)


@dataclass(frozen=True, order=True)
class Sample:
    mnemonic: str
    suffix: str
    operands: tuple[str, ...]
    modifiers: tuple[str, ...] = ()

    @staticmethod
    def parse(text: str) -> "Sample":
        name, _, rest = NAMED_FIELD.sub("0", text.split(":: ")[-1]).partition(" ")
        words = re.sub(r"\w+:\[.*?\]", "", rest).replace(",", " ").split()
        operands = [
            word for word in words if re.fullmatch(r"[vsa](\d+(\.l)?|\[.*)|vcc\w*|off|m0|attr.*|p\d+|[\dx]+", word)
        ]
        if name.startswith("s_") and "," not in rest:
            operands = operands[:1]
        # Distinct registers, since some instructions may not overwrite their sources.
        operands = [renumber(operand, index) for index, operand in enumerate(operands)]
        mnemonic = SUFFIX.sub("", name, count=1)
        return Sample(mnemonic, name[len(mnemonic) :], tuple(operands), tuple(m for m in words if m in SELECTING))

    def without_a_modifier(self) -> Iterator["Sample"]:
        for dropped in self.modifiers:
            yield replace(self, modifiers=tuple(kept for kept in self.modifiers if kept != dropped))

    def __str__(self) -> str:
        first_half = "v_dual_mov_b32 v255, 0 :: " if self.mnemonic.startswith("v_dual_") else ""
        return f"{first_half}{self.mnemonic}{self.suffix} {', '.join(self.operands)} {' '.join(self.modifiers)}"


# What disassembling the opcodes does not reach.
EXTRA_SAMPLES = [
    *(Sample(name, "", ("mrt0", "v0", "v0", "v1", "v1")) for name in ("exp", "export")),
    *(Sample(f"s_waitcnt_{counter}cnt", "", ("null", "0")) for counter in ("exp", "lgkm", "vm", "vs")),
    *(
        Sample(f"v_mfma_scale_f32_{shape}_f8f6f4", "", (sums, "v[32:39]", "v[64:71]", addends, "v128", "v160"))
        for shape, sums, addends in (("16x16x128", "v[0:3]", "v[96:99]"), ("32x32x64", "v[0:15]", "v[96:111]"))
    ),
]


def width(operand: str) -> int:
    bounds = re.fullmatch(r".\[(\d+):(\d+)\]", operand)
    return int(bounds[2]) - int(bounds[1]) + 1 if bounds else 1


def registers(file: str, first: int, count: int) -> str:
    return f"{file}{first}" if count == 1 else f"{file}[{first}:{first + count - 1}]"


def renumber(operand: str, index: int) -> str:
    if not re.match(r"[vsa][\d\[]", operand):
        return operand
    first = 0 if operand[0] == "s" else 32 * index
    return registers(operand[0], first, width(operand)) + ".l" * operand.endswith(".l")


def encoding(mcpu: str, mnemonic: str, result: Assembled) -> str:
    """The name of the encoding that an instruction was given."""
    by_name = {"global": "global", "scratch": "scratch", "tbuffer": "mtbuf", "exp": "export", "export": "export"}
    if name := "vopd" if mnemonic.startswith("v_dual_") else by_name.get(mnemonic.split("_")[0]):
        return name
    word = int.from_bytes(bytes(int(byte, 16) for byte in result.encoding.split(",")[:4]), "little")
    spaces = (space for space in SPACES if generation(mcpu) in space.generations and space.prefix_bits)
    return next(space.name for space in spaces if (word ^ space.prefix) >> (32 - space.prefix_bits) == 0)


def decode_all(mcpu: str) -> set[Sample]:
    codes = (
        (space.prefix | opcode << space.opcode_shift | fill).to_bytes(space.size, "little")
        for space in SPACES
        if generation(mcpu) in space.generations
        for opcode, fill in product(range(1 << space.opcode_bits), space.fills)
    )
    found = set()
    for result in disassemble(mcpu, codes, with_true16(mcpu)):
        if "nvalid" not in result.text and not LOOSE.match(result.text):
            found.add(Sample.parse(result.text))
    return found


def spellings(sample: Sample) -> Iterator[Sample]:
    """The sample under each suffix that it may take."""
    if not sample.mnemonic.startswith("v_") or re.match(r"v_dual_|v_interp_p(10|2_.+_f32$)", sample.mnemonic):
        yield sample
        return
    if sample.mnemonic == "v_interp_p2_f32":
        yield sample
    # llvm-mc does not say of a matrix instruction's alias that it lacks the short encoding.
    for suffix in ("_e64",) if MATRIX.match(sample.mnemonic) else ("_e32", "_e64"):
        yield replace(sample, suffix=suffix)


def extensions(sample: Sample) -> Iterator[Sample]:
    """The SDWA and DPP forms that may extend a sample."""
    if sample.suffix == "_e32":
        yield replace(sample, suffix="_sdwa")
        yield replace(sample, suffix="_dpp", modifiers=("row_shl:1",))
        yield replace(sample, suffix="_dpp", modifiers=("row_newbcast:1",))
    elif sample.suffix == "_e64":
        yield replace(sample, suffix="_e64_dpp", modifiers=("row_shl:1",))


@dataclass
class Candidates:
    """Samples from all instruction sets, by mnemonic and suffix."""

    samples: defaultdict[tuple[str, str], set[Sample]] = field(default_factory=lambda: defaultdict(set))
    halves: dict[str, list[bool]] = field(default_factory=dict)
    """Which operands are 16-bit registers since gfx11."""

    def add(self, sample: Sample) -> None:
        is_half = [operand.endswith(".l") for operand in sample.operands]
        if sum(is_half) > sum(self.halves.get(sample.mnemonic, [])):
            self.halves[sample.mnemonic] = is_half
        whole = replace(sample, operands=tuple(operand.removesuffix(".l") for operand in sample.operands))
        for spelling in (*spellings(whole), *spellings(sample)):
            self.samples[spelling.mnemonic, spelling.suffix].add(spelling)

    def lookalikes(self, mnemonic: str, suffix: str) -> set[Sample]:
        """The mnemonic with the operands of each other one in its family."""
        family = mnemonic[:5] if mnemonic.startswith("v_cmp") else mnemonic.split("_")[0] + "_"
        others = (samples for (name, _), samples in self.samples.items() if name.startswith(family))
        shapes = {(sample.operands, sample.modifiers) for samples in others for sample in samples}
        return {Sample(mnemonic, suffix, operands, modifiers) for operands, modifiers in shapes}


@dataclass
class InstructionSet:
    forms: dict[Sample, tuple[str, int]] = field(default_factory=dict)
    """Each form's encoding and size."""
    aliases: dict[str, str] = field(default_factory=dict)
    loose: list[str] = field(default_factory=list)


def with_true16(mcpu: str) -> str:
    return "+real-true16" if generation(mcpu) >= 11 else ""


def generality(sample: Sample) -> tuple[int, ...]:
    """Ranks samples of one form: a vector register may stand where a scalar one does, and that where a number does."""
    files = [operand[0] for operand in sample.operands if re.match(r"[vs][\d\[]", operand)]
    operands = len(sample.operands), files.count("v"), files.count("s"), "m0" in sample.operands
    return *operands, ".l" not in str(sample), "row_shl:1" in sample.modifiers, -len(sample.modifiers)


def discover(mcpu: str, names: list[str], candidates: Candidates) -> InstructionSet:
    """The forms and aliases that the assembler takes on this processor."""
    found = InstructionSet()
    accepted: defaultdict[tuple[str, str], dict[Sample, tuple[str, int]]] = defaultdict(dict)

    def attempt(samples: list[Sample]) -> None:
        for sample, result in zip(samples, assemble(mcpu, [str(s) for s in samples]), strict=True):
            # Without a suffix, v_interp_p2_f32 is only the instruction of gfx11.
            if isinstance(result, Assembled) and (sample.suffix or encoding(mcpu, sample.mnemonic, result) != "vintrp"):
                form, printed = sample, Sample.parse(result.text)
                if printed.mnemonic != sample.mnemonic:
                    found.aliases[sample.mnemonic] = printed.mnemonic
                    form = replace(sample, mnemonic=printed.mnemonic, operands=printed.operands)
                accepted[form.mnemonic, form.suffix][form] = encoding(mcpu, form.mnemonic, result), result.size

    # The assembler's list lacks what can only be the second half of a pair.
    names = sorted({*names, *(name for name, _ in candidates.samples)})
    bare = [spelling for name in names for spelling in spellings(Sample(name, "", ()))]
    verdicts = assemble_with(mcpu, [str(sample) for sample in bare], with_true16(mcpu))
    known = [s for s, verdict in zip(bare, verdicts, strict=True) if "not supported" not in str(verdict)]
    found.loose = sorted({sample.mnemonic for sample in known if LOOSE.match(sample.mnemonic)})
    keys = [(sample.mnemonic, sample.suffix) for sample in known if not LOOSE.match(sample.mnemonic)]

    def unsolved() -> list[tuple[str, str]]:
        # Whether these exist cannot be told without operands.
        decidable = (key for key in keys if not key[0].startswith("v_dual_") and key != ("v_interp_p2_f32", ""))
        return [(name, suffix) for name, suffix in decidable if (found.aliases.get(name, name), suffix) not in accepted]

    attempt([sample for key in keys for sample in candidates.samples.get(key, ())])
    attempt([sample for key in unsolved() for sample in candidates.lookalikes(*key)])
    if unsolved():
        raise LookupError(f"{mcpu} has instructions whose operands were not found: {unsolved()}")
    attempt([more for forms in accepted.values() for more in extensions(max(sorted(forms), key=generality))])

    for forms in accepted.values():
        best = max(sorted(forms), key=generality)
        # Memory instructions have several forms. In one that assembles without a modifier, the modifier is optional.
        if forms[best][0] in ("flat", "global", "scratch", "mubuf", "ds") or best.mnemonic == "s_endpgm":
            kept = [form for form in forms if not any(shorter in forms for shorter in form.without_a_modifier())]
        else:
            kept = [best]
        found.forms.update((form, forms[form]) for form in kept)
    return found


def discover_all(pool: Executor) -> tuple[dict[str, InstructionSet], dict[str, list[bool]]]:
    """Each instruction set, and which operands of each mnemonic are 16-bit registers since gfx11."""
    candidates = Candidates()
    decodable = [isa for isa in ISAS if generation(isa) >= 8]
    for sample in sorted(set(EXTRA_SAMPLES).union(*pool.map(decode_all, decodable))):
        candidates.add(sample)
    sets = pool.map(partial(discover, names=[*mnemonics(), *SHORTHANDS], candidates=candidates), ISAS)
    return dict(zip(ISAS, sets, strict=True)), candidates.halves
