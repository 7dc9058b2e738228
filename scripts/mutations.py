"""Small changes to each kind of line in a compiler's assembly. Not all of them assemble, and not all are wrong."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

# How often each kind of line is tried. Those that few kernels have, or that seldom show in a launch, get more tries.
WEIGHTS = {
    "arithmetic": 8,
    "guard": 3,
    "branch": 3,
    "prologue": 3,
    "memory": 2,
    "lds": 3,
    "scratch": 6,
    "atomic": 8,
    "call": 16,
    "barrier": 24,
    "wait": 1,
    "descriptor": 12,
    "metadata": 3,
}
# The first that matches an instruction is its kind.
PATTERNS = (
    ("barrier", r"s_barrier"),
    ("wait", r"s_wait|s_nop|s_sendmsg|\w+_(inv|wb)"),
    ("branch", r"s_c?branch|s_endpgm"),
    ("call", r"s_(swap|set|get)pc|.*@rel32|v_(read|write)lane"),
    ("atomic", r"\w+_atomic|ds_(add|max)"),
    ("lds", r"ds_"),
    ("scratch", r"scratch_|buffer_"),
    ("memory", r"global_|flat_"),
    ("prologue", r"s_load|s_setreg|.*\b(flat_scratch|ttmp|m0|s3[23]\b)"),
    ("guard", r"[sv]_(bit)?cmp|.*exec"),
)
# Parts of a mnemonic, or of a metadata value, that may stand for each other.
SIBLINGS = [
    group.split()
    for group in (
        *("add sub subrev mul min max", "and or xor andn2 orn2", "lshl lshr ashr", "lshlrev lshrrev ashrrev"),
        *("eq ne lg lt le gt ge", "lt nlt gt ngt", "u32 i32", "u64 i64", "u16 i16", "u8 i8", "u24 i24", "f32 u32"),
        *("lo hi", "addc subb", "fma mad", "fmac mac mul", "rcp rsq sqrt", "add3 or3 xad", "cmp cmpx", "not1 not0"),
        *("scc0 scc1", "vccz vccnz", "execz execnz", "b32 b16 b8", "dword short byte", "ubyte sbyte", "ushort sshort"),
        *("global flat", "signal wait", "x y z", "size count", "global local generic", "fmas fma", "fixup fmas"),
    )
]
REGISTER = re.compile(r"\b(?:[sv]\d+\b|[sv]\[\d+:\d+\]|ttmp\d+|vcc(?:_lo)?\b|exec(?:_lo)?\b)")
NUMBER = re.compile(r"(?<![\w.\[])-?(?:0x[0-9a-f]+|\d+\.\d+|\d+)(?![\w.\]])")
LABEL = re.compile(r"\.LBB\w+")
MODIFIER = re.compile(r" (?:offset\d?:-?\d+|glc|sc[01]|offen|clamp|\w+_sel:\w+|scope:\w+)|-(?=[sv|])")


@dataclass(frozen=True)
class Mutant:
    kind: str
    operator: str
    line: int
    text: str


class Listing:
    """A file of assembly, with its lines sorted by kind."""

    def __init__(self, text: str) -> None:
        self.lines = [line.split(";")[0].rstrip() for line in text.splitlines()]
        self.kinds: dict[str, list[int]] = defaultdict(list)
        self.code: list[int] = []
        in_metadata = in_prologue = False
        for at, line in enumerate(self.lines):
            word = line.strip()
            in_metadata = word == ".amdgpu_metadata" or in_metadata and word != ".end_amdgpu_metadata"
            if in_metadata:
                if re.search(r"\.(?!name|symbol)\w+: +\S", word):
                    self.kinds["metadata"].append(at)
            elif re.match(r"\.amdhsa_(?!kernel|code_object)|\.set \S+\.(num_|private_seg)", word):
                self.kinds["descriptor"].append(at)
            elif re.fullmatch(r"\w+:", word):
                in_prologue = True
            elif re.match(r"\t[a-z]", line) and not re.match(r"s_delay_alu|s_clause|s_code_end", word):
                plain = "prologue" if in_prologue else "arithmetic"
                kind = next((kind for kind, pattern in PATTERNS if re.match(pattern, word)), plain)
                in_prologue &= kind == "prologue" or not self.code
                self.kinds[kind].append(at)
                self.code.append(at)

    @property
    def text(self) -> str:
        return "\n".join(self.lines) + "\n"

    def mutate(self, dice: Random) -> Mutant:
        kinds = sorted(self.kinds)
        [kind] = dice.choices(kinds, [WEIGHTS[kind] for kind in kinds])
        while True:
            at, operator = dice.choice(self.kinds[kind]), dice.choice(OPERATORS.get(kind, FOR_INSTRUCTIONS))
            lines = list(self.lines)
            operator(self, lines, at, dice)
            if lines != self.lines:
                return Mutant(kind, operator.__name__, at + 1, "\n".join(lines) + "\n")


def replace_one(pattern: re.Pattern[str], line: str, dice: Random, change: Callable[[str], str]) -> str:
    if not (matches := list(pattern.finditer(line))):
        return line
    match = dice.choice(matches)
    return line[: match.start()] + change(match[0]) + line[match.end() :]


def opcode(_: Listing, lines: list[str], at: int, dice: Random) -> None:
    def sibling(name: str) -> str:
        parts = name.split("_")
        options = [(n, it) for n, part in enumerate(parts) for group in SIBLINGS if part in group for it in group]
        if options:
            index, other = dice.choice(options)
            parts[index] = other
        return "_".join(parts)

    lines[at] = replace_one(re.compile(r"(?<=\s)[a-z]+_\w+|(?<=\s)(?:global|generic)$"), lines[at], dice, sibling)


def operand(listing: Listing, lines: list[str], at: int, dice: Random) -> None:
    def shape(register: str) -> tuple[bool, int]:
        ends = [int(end) for end in re.findall(r"\d+", register)] or [0, int("_lo" not in register)]
        return bool(re.match(r"v[\d\[]", register)), ends[-1] - ends[0]

    near = sorted({it for index in listing.code if abs(index - at) < 24 for it in REGISTER.findall(lines[index])})
    lines[at] = replace_one(
        REGISTER, lines[at], dice, lambda old: dice.choice([it for it in near if shape(it) == shape(old)])
    )


def constant(_: Listing, lines: list[str], at: int, dice: Random) -> None:
    def other(text: str) -> str:
        if "." in text:
            return str(dice.choice([-1, 2, 0.5]) * float(text))
        old = int(text, 0)
        flipped = old ^ 1 << dice.randrange(max(old.bit_length(), 1))
        new = dice.choice([old + 1, old - 1, old + 4, old - 4, old * 2, old // 2, 0, flipped])
        return hex(new) if "x" in text else str(new)

    lines[at] = replace_one(NUMBER, lines[at], dice, other)


def modifier(_: Listing, lines: list[str], at: int, dice: Random) -> None:
    if MODIFIER.search(lines[at]):
        lines[at] = replace_one(MODIFIER, lines[at], dice, lambda _: "")
    elif re.match(r"\t(ds|global|flat|scratch|buffer)_", lines[at]):
        lines[at] += f" offset:{dice.choice([4, 8, 256])}"
    elif re.match(r"\tv_\w+_f(32|64)", lines[at]):
        lines[at] = replace_one(re.compile(r"(?<=, )(?=[sv])"), lines[at].replace("_e32", "_e64"), dice, lambda _: "-")


def deletion(_: Listing, lines: list[str], at: int, __: Random) -> None:
    del lines[at]


def swapped_operands(_: Listing, lines: list[str], at: int, dice: Random) -> None:
    if len(matches := list(REGISTER.finditer(line := lines[at]))) > 1:
        a, b = sorted(dice.sample(matches, 2), key=lambda match: match.start())
        lines[at] = line[: a.start()] + b[0] + line[a.end() : b.start()] + a[0] + line[b.end() :]


def move(listing: Listing, lines: list[str], at: int, dice: Random) -> None:
    index = listing.code.index(at) + dice.choice([-1, 1]) * dice.choice([1, 1, 2, 3, 5, 8])
    if 0 <= index < len(listing.code):
        lines.insert(listing.code[index], lines.pop(at))


def target(listing: Listing, lines: list[str], at: int, dice: Random) -> None:
    labels = sorted(set(LABEL.findall(listing.text)))
    lines[at] = replace_one(LABEL, lines[at], dice, lambda _: dice.choice(labels))


def setting(_: Listing, lines: list[str], at: int, dice: Random) -> None:
    """Turns a field on or off, or makes it smaller, even if its value is an expression."""
    if field := re.fullmatch(r"(\s*(?:\.set \S+|\.amdhsa_\w+) )(.*)", lines[at]):
        old = int(field[2]) if field[2].isdigit() else 8
        lines[at] = field[1] + str(1 - old if old < 2 else dice.choice([0, old // 2, old - 1]))


def swapped_values(listing: Listing, lines: list[str], at: int, dice: Random) -> None:
    key = lines[at].split()[-2]
    other = dice.choice([it for it in listing.kinds["metadata"] if lines[it].split()[-2] == key][:8])
    (head, own), (other_head, theirs) = (lines[it].rsplit(" ", 1) for it in (at, other))
    lines[at], lines[other] = f"{head} {theirs}", f"{other_head} {own}"


Operator = Callable[[Listing, list[str], int, Random], None]
FOR_INSTRUCTIONS: list[Operator] = [opcode, opcode, operand, constant, modifier, deletion, swapped_operands, move]
OPERATORS: dict[str, list[Operator]] = {
    "branch": [opcode, target, deletion, move],
    "barrier": [opcode, deletion, move, move],
    "wait": [constant, deletion, move],
    "descriptor": [setting, setting, constant, deletion],
    "metadata": [constant, constant, opcode, swapped_values],
}
