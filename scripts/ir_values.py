"""LLVM IR types, and values of them that are likely to find faults."""

import random
import struct
from dataclasses import dataclass, replace

# The width of each float type, and of its fraction.
FLOATS = {"half": (16, 10), "bfloat": (16, 7), "float": (32, 23), "double": (64, 52)}


@dataclass(frozen=True)
class Type:
    element: str
    count: int = 1

    def __str__(self) -> str:
        return self.element if self.count == 1 else f"<{self.count} x {self.element}>"

    @property
    def is_float(self) -> bool:
        return self.element in FLOATS

    @property
    def bits(self) -> int:
        """The width of one element."""
        return FLOATS[self.element][0] if self.is_float else int(self.element[1:])

    @property
    def suffix(self) -> str:
        """As in the name of an intrinsic."""
        name = "bf16" if self.element == "bfloat" else f"{'f' if self.is_float else 'i'}{self.bits}"
        return name if self.count == 1 else f"v{self.count}{name}"

    @property
    def scalar(self) -> "Type":
        return Type(self.element)

    @property
    def as_int(self) -> "Type":
        return self.of(f"i{self.bits}")

    @property
    def infinity(self) -> int:
        return (1 << self.bits - 1) - (1 << FLOATS[self.element][1])

    def of(self, element: str) -> "Type":
        return replace(self, element=element)

    def is_nan(self, bits: int) -> bool:
        return self.is_float and bits % (1 << self.bits - 1) > self.infinity

    def literal(self, elements: list[int]) -> str:
        """The constant with these bits."""
        if self.count > 1:
            return f"<{', '.join(f'{self.element} {self.scalar.literal([bits])}' for bits in elements)}>"
        bits = elements[0] % (1 << self.bits)
        if self.element == "float":
            bits = int.from_bytes(struct.pack("<d", *struct.unpack("<f", bits.to_bytes(4, "little"))), "little")
        prefix = {"half": "0xH", "bfloat": "0xR"}.get(self.element, "0x")
        return f"{prefix}{bits:0{4 if self.bits == 16 else 16}X}" if self.is_float else str(bits)

    def splat(self, bits: int) -> str:
        return self.literal([bits] * self.count)


def random_int(rng: random.Random, bits: int) -> int:
    power = 1 << rng.randrange(bits)
    edges = sum(rng.choice((0, 0, 1, 0x7F, 0x80, 0xFF, 0xFF)) << shift for shift in range(0, bits, 8))
    small = rng.randint(-17, 65)
    choices = [0, -1, small, small, power, power - 1, -power, edges, (1 << bits - 1) - rng.randrange(2)]
    choices += [rng.randrange(-power, power), *(rng.getrandbits(bits) for _ in range(4))]
    return rng.choice(choices) % (1 << bits)


def random_float(rng: random.Random, element: str) -> int:
    bits, fraction_bits = FLOATS[element]
    top = (1 << bits - 1 - fraction_bits) - 1
    bias = top // 2
    near_one = [bias + rng.randint(-3, 3) for _ in range(4)]
    extreme = [0, top, rng.randint(0, fraction_bits + 2), top - rng.randint(1, 3), rng.randrange(top)]
    exponent = min(rng.choice([*near_one, *extreme, bias + rng.randint(0, 65)]), top)
    fraction = rng.choice((0, random_int(rng, fraction_bits), rng.getrandbits(fraction_bits)))
    return rng.getrandbits(1) << bits - 1 | exponent << fraction_bits | fraction


def random_bits(rng: random.Random, kind: Type) -> int:
    """One element."""
    return random_float(rng, kind.element) if kind.is_float else random_int(rng, kind.bits)
