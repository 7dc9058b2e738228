"""Runs LLVM 22's assembler and disassembler on batches of lines."""

import os
import re
import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

LLVM_BIN = Path(os.environ.get("LLVM_BIN", "/usr/lib/llvm-22/bin"))

# One processor for each distinct instruction set, in the order of `ISAS` in sim/asm/src/target/table.rs.
ISAS = (
    *("gfx600", "gfx700", "gfx803", "gfx810", "gfx9-generic", "gfx900", "gfx904", "gfx906"),
    *("gfx908", "gfx90a", "gfx9-4-generic", "gfx942", "gfx950"),
    *("gfx1010", "gfx1011", "gfx1013", "gfx1030", "gfx1100", "gfx1150", "gfx1200"),
)


def generation(mcpu: str) -> int:
    """The major version of a `gfx` name. The older names count as 0."""
    version = re.match(r"gfx(1\d|\d)", mcpu)
    return int(version[1]) if version else 0


@dataclass(frozen=True, slots=True)
class Assembled:
    text: str
    encoding: str
    """The bytes, as in `0x01,0x02`. A byte that a fixup fills is a letter."""

    @property
    def size(self) -> int:
        return self.encoding.count(",") + 1


def _run(mcpu: str, flags: Sequence[str], text: str) -> tuple[str, str]:
    command = [str(LLVM_BIN / "llvm-mc"), "-triple=amdgcn", f"-mcpu={mcpu}", *flags]
    # A diagnostic is many small writes, which a file takes much faster than a pipe.
    with TemporaryFile("w+") as errors:
        result = subprocess.run(command, input=text, stdout=subprocess.PIPE, stderr=errors, text=True, check=False)
        errors.seek(0)
        if result.returncode < 0:
            raise RuntimeError(f"llvm-mc crashed on {mcpu}: {errors.read()[-2000:]}")
        return result.stdout, errors.read()


def assemble(mcpu: str, lines: Sequence[str], wave: int | None = None) -> list[Assembled | str]:
    """What each line assembles to, or else its error message."""
    size = f"+wavefrontsize{wave}" if wave else ""
    if generation(mcpu) < 11:
        return assemble_with(mcpu, lines, size)
    # llvm-mc takes 16-bit registers in one mode, and all of their whole-register spellings only in the other.
    signs = ["+" if re.search(r"\d\.[lh]\b", line) else "-" for line in lines]
    parts = {sign: [line for line, own in zip(lines, signs, strict=True) if own == sign] for sign in "+-"}
    results = {sign: iter(assemble_with(mcpu, part, f"{sign}real-true16,{size}")) for sign, part in parts.items()}
    return [next(results[sign]) for sign in signs]


def assemble_with(mcpu: str, lines: Sequence[str], attributes: str) -> list[Assembled | str]:
    output, errors = _run(mcpu, ["-show-encoding", f"-mattr={attributes}"], "\n".join(lines) + "\n")
    failures = {int(line) - 1: message for line, message in re.findall(r"(?m)^<stdin>:(\d+):\d+: error: (.*)", errors)}
    parts = (line.partition("; encoding: [") for line in output.splitlines())
    successes = [Assembled(text.strip(), encoding[:-1]) for text, _, encoding in parts if encoding]
    if len(successes) + len(failures) != len(lines):
        raise RuntimeError(f"llvm-mc did not answer each line once on {mcpu}")
    successes.reverse()
    return [failures.get(index) or successes.pop() for index in range(len(lines))]


def disassemble(mcpu: str, codes: Iterable[bytes], attributes: str = "") -> list[Assembled]:
    """The instructions among `codes`. What does not decode is left out."""
    text = "".join(f"[{','.join(map(str, code))}]\n" for code in codes)
    output, _ = _run(mcpu, ["-disassemble", "-show-encoding", f"-mattr={attributes}"], text)
    parts = (line.partition("; encoding: [") for line in output.splitlines())
    return [Assembled(text.strip(), encoding[:-1]) for text, _, encoding in parts if encoding]


def mnemonics() -> list[str]:
    """Every mnemonic of every AMD GPU. No tool lists them, so they come from the assembler's string table."""
    library = (LLVM_BIN.parent / "lib" / "libLLVM.so").read_bytes()
    position = library.index(b"\x11buffer_atomic_add\x15buffer_atomic_add_f32")
    names = []
    while length := library[position]:
        names.append(library[position + 1 : position + 1 + length].decode())
        position += 1 + length
    return [name for name in names if not name.endswith("_e32")]
