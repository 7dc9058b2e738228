"""The kernels in corpus/mutants: their launches, and what the host computes for each."""

import ctypes
import struct
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from random import Random
from typing import Any

from cargo import ROOT
from kernels import clang

SOURCES = ROOT / "corpus" / "mutants"


@dataclass(frozen=True)
class Buffer:
    """Every buffer starts random and is compared afterwards, so a store too many shows as well as one too few."""

    count: int
    code: str = "I"

    def contents(self, dice: Random) -> bytes:
        if self.code in "fd":
            return struct.pack(f"<{self.count}{self.code}", *(dice.uniform(-4, 4) for _ in range(self.count)))
        return dice.randbytes(self.count * struct.calcsize(self.code))


@dataclass(frozen=True)
class Number:
    kind: Any
    value: float


@dataclass(frozen=True)
class Struct:
    words: tuple[int, ...]


Argument = Buffer | Number | Struct


@dataclass(frozen=True)
class Launch:
    kernel: str
    arguments: tuple[Argument, ...]
    groups: tuple[int, int] = (2, 1)
    group_size: tuple[int, int] = (128, 1)

    @property
    def source(self) -> Path:
        return SOURCES / f"{self.kernel}.c"

    def inputs(self, seed: int) -> dict[int, bytes]:
        """The first contents of each buffer, by the argument's index."""
        dice = Random(f"{seed} {self.kernel}")
        return {index: it.contents(dice) for index, it in enumerate(self.arguments) if isinstance(it, Buffer)}


def word(value: int) -> Number:
    return Number(ctypes.c_uint32, value)


WORDS, FLOATS = Buffer(256), Buffer(256, "f")
LAUNCHES = (
    Launch("saxpy", (word(201), Number(ctypes.c_float, 1.75), FLOATS, FLOATS)),
    Launch("reduce", (Buffer(768), Buffer(4), Number(ctypes.c_uint16, 700))),
    Launch("scan", (WORDS, WORDS)),
    Launch("transpose", (Buffer(512, "H"), Buffer(512, "H"), word(27), word(13)), (2, 2), (16, 8)),
    Launch("matmul", (FLOATS, FLOATS, Buffer(512, "f"), word(11), word(21), word(7)), (2, 2), (16, 8)),
    Launch("bins", (Buffer(256, "B"), Buffer(64), Buffer(8), word(230))),
    Launch("table", (WORDS, WORDS)),
    Launch("spill", (Buffer(320), WORDS)),
    Launch("calls", (WORDS, WORDS, word(0x12345))),
    Launch("normalize", (Buffer(512, "f"), FLOATS, Number(ctypes.c_float, 1.5))),
    Launch("ratio", (FLOATS, Buffer(256, "d"), Number(ctypes.c_double, 0.3), Number(ctypes.c_int32, -5))),
    Launch(
        "arguments",
        (
            *(Number(ctypes.c_int8, -9), Buffer(256, "Q"), Number(ctypes.c_uint16, 40001)),
            *(Number(ctypes.c_uint64, 0x1234_FFFF_0000), Struct((50, 600, 3)), Buffer(256, "h")),
            Number(ctypes.c_uint8, 11),
        ),
    ),
    Launch("divisors", (WORDS, WORDS)),
    Launch("neighbours", (WORDS, WORDS, Number(ctypes.c_uint8, 3))),
)


def run_on_host(launch: Launch, inputs: dict[int, bytes], folder: Path) -> dict[int, bytes]:
    """The last contents of each buffer."""
    path = folder / f"{launch.kernel}.so"
    clang("-O1", "-shared", "-fPIC", "-pthread", launch.source, SOURCES / "host.c", "-lm", "-o", path)
    library = ctypes.CDLL(str(path))
    buffers = {index: ctypes.create_string_buffer(data, len(data)) for index, data in inputs.items()}

    def value(index: int, argument: Argument) -> object:
        if isinstance(argument, Struct):
            fields = [(f"word{number}", ctypes.c_uint32) for number in range(len(argument.words))]
            return type("Words", (ctypes.Structure,), {"_fields_": fields})(*argument.words)
        return argument.kind(argument.value) if isinstance(argument, Number) else buffers[index]

    values = [value(index, argument) for index, argument in enumerate(launch.arguments)]

    def work_item(place: tuple[int, ...]) -> None:
        library.begin_item(*place)
        library[launch.kernel](*values)

    items = list(product(*map(range, launch.group_size)))
    for group in product(*map(range, launch.groups)):
        library.begin_group(*group, *launch.group_size)
        with ThreadPoolExecutor(len(items)) as threads:
            list(threads.map(work_item, items))
        library.end_group()
    return {index: buffer.raw for index, buffer in buffers.items()}


def launch_flags(launch: Launch, inputs: dict[int, bytes], folder: Path) -> list[str]:
    """Writes the inputs to a folder, for `waveproof run` in a folder beside it. It leaves buffer N in N.out."""
    flags = ["--function", launch.kernel]
    flags += ["--groups", ",".join(map(str, launch.groups)), "--group-size", ",".join(map(str, launch.group_size))]
    for index, argument in enumerate(launch.arguments):
        if isinstance(argument, Number):
            flags.append(f"--arg={argument.value}")
            continue
        is_struct, name = isinstance(argument, Struct), f"{launch.kernel}-{index}.bin"
        words = argument.words if isinstance(argument, Struct) else ()
        (folder / name).write_bytes(struct.pack(f"<{len(words)}I", *words) if is_struct else inputs[index])
        path = f"../{folder.name}/{name}"
        flags.append(f"--arg=in:{path}" if is_struct else f"--arg=inout:{path}:{index}.out")
    return flags
