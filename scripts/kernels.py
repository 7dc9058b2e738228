"""Builds and launches the benchmark kernels in corpus/kernels."""

import json
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

from cargo import ROOT, WAVEPROOF
from llvm_mc import LLVM_BIN

SOURCES = ROOT / "corpus" / "kernels"
GROUP_SIZE = 64
WORD = 0xFFFFFFFF


@dataclass(frozen=True)
class Size:
    groups: int
    iterations: int
    checksum: int


@dataclass(frozen=True)
class Kernel:
    name: str
    words_per_item: int
    small: Size
    large: Size


# The checksums are the host's: see native.c.
KERNELS = (
    Kernel("hash", 1, Size(16, 16, 0x0E6486E6), Size(1024, 4096, 0xF410FD2D)),
    Kernel("bytes", 1, Size(16, 16, 0xD159B6A6), Size(1024, 4096, 0x3EA3F632)),
    Kernel("collatz", 1, Size(16, 1, 0x1CBF0A8C), Size(1024, 16, 0x2DB17A16)),
    Kernel("poly", 1, Size(16, 16, 0x8EBEB32D), Size(1024, 4096, 0xD0DF06EA)),
    Kernel("gather", 16, Size(16, 16, 0x1C97EFC1), Size(1024, 4096, 0x4E7BCC39)),
    Kernel("stream", 1, Size(16, 1, 0xAF529ECC), Size(65536, 1, 0x50E92224)),
    Kernel("orbit", 1, Size(16, 16, 0x7D3B31A1), Size(1024, 128, 0x35C5EE04)),
    Kernel("tile", 1, Size(16, 4, 0x40E737DC), Size(1024, 128, 0x6642B1B0)),
    Kernel("histogram", 1, Size(16, 16, 0x59E69410), Size(1024, 512, 0x62955BED)),
    Kernel("sort", 1, Size(16, 32, 0x8EB99149), Size(1024, 64, 0x1066908C)),
)


def clang(*arguments: str | Path) -> None:
    subprocess.run([LLVM_BIN / "clang", "-ffp-contract=off", *arguments], check=True)


def compile_kernel(kernel: Kernel, mcpu: str, folder: Path, level: str = "-O3") -> Path:
    assembly = folder / f"{kernel.name}-{mcpu}{level}.s"
    flags = ("--target=amdgcn-amd-amdhsa", f"-mcpu={mcpu}", "-ffreestanding", "-nogpulib", "-S", level)
    clang(*flags, SOURCES / f"{kernel.name}.c", "-o", assembly)
    return assembly


def input_words() -> bytes:
    x, words = 1, []
    for _ in range(65536):
        x ^= x << 13 & WORD
        x ^= x >> 17
        x ^= x << 5 & WORD
        words.append(x)
    return struct.pack(f"<{len(words)}I", *words)


def checksum(output: bytes) -> int:
    total = 0x811C9DC5
    for (word,) in struct.iter_unpack("<I", output):
        total = (total ^ word) * 0x01000193 & WORD
        total ^= total >> 15
    return total


def launch(kernel: Kernel, size: Size, assembly: Path, *flags: str) -> tuple[float, Path]:
    """Returns the seconds that the grid took, and the file that holds its output."""
    source, result = assembly.with_name("in.bin"), assembly.with_name("out.bin")
    if not source.exists():
        source.write_bytes(input_words())
    grid = ("--groups", str(size.groups), "--group-size", str(GROUP_SIZE))
    values = (f"in:{source}", f"out:{result}:{4 * kernel.words_per_item * GROUP_SIZE * size.groups}", size.iterations)
    command = [WAVEPROOF, "run", assembly, *grid, *(f"--arg={value}" for value in values), "--json", *flags]
    report = json.loads(subprocess.run(list(map(str, command)), check=True, stdout=subprocess.PIPE).stdout)
    return report["seconds"], result
