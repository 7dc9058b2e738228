"""The operations that random_ir draws from. Each adds a few instructions and returns their result."""

from collections.abc import Callable
from dataclasses import replace

from ir_values import FLOATS, Type
from random_ir import CONSTANT, GLOBAL, I1, I32, LANES, LDS, PRIVATE, STORED, Builder, Operation, Value

OPERATIONS: list[Operation] = []
FALSE = Value(I1, "false")
MAX_DEPTH = 2


def weight(count: int) -> Callable[[Operation], Operation]:
    def register(operation: Operation) -> Operation:
        OPERATIONS.extend([operation] * count)
        return operation

    return register


def pick(b: Builder, words: str) -> str:
    return b.rng.choice(words.split())


def integer(b: Builder) -> Value:
    return b.value(b.type(lambda kind: not kind.is_float and kind.bits > 1))


def real(b: Builder) -> Value:
    return b.value(b.type(lambda kind: kind.is_float))


def below(b: Builder, limit: int) -> Value:
    return b.binary("urem", b.value(I32), limit)


@weight(8)
def arithmetic(b: Builder) -> Value:
    a = b.value(b.type(lambda kind: not kind.is_float))
    operands = b.rng.sample([a, b.operand(a.type)], 2)
    return b.binary(pick(b, "add add sub mul and or xor"), *operands)


@weight(4)
def shift(b: Builder) -> Value:
    a = integer(b)
    amount = b.rng.randrange(a.type.bits) if b.rng.random() < 0.6 else b.binary("urem", b.value(a.type), a.type.bits)
    return b.binary(pick(b, "shl lshr ashr"), a, amount)


@weight(2)
def divide(b: Builder) -> Value:
    a = b.value(b.type(lambda kind: not kind.is_float and kind.bits > 1 and kind.count <= 2))
    divisor = b.operand(a.type)
    overflows = b.binary("and", b.binary("icmp eq", a, 1 << a.type.bits - 1), b.binary("icmp eq", divisor, -1))
    is_undefined = b.binary("or", overflows, b.binary("icmp eq", divisor, 0))
    safe = b.select(b.binary("xor", is_undefined, 1), divisor, 1)
    return b.binary(pick(b, "udiv sdiv urem srem"), a, safe if b.rng.random() < 0.7 else b.rng.randint(1, 99) * 4 + 1)


@weight(5)
def integer_intrinsic(b: Builder) -> Value:
    a = integer(b)
    name = pick(b, "smin smax umin umax uadd.sat usub.sat sadd.sat ssub.sat abs ctlz cttz ctpop bitreverse fshl fshr")
    if name in ("abs", "ctlz", "cttz"):
        return b.call(name, a, FALSE)
    if name in ("ctpop", "bitreverse"):
        return b.call("bswap" if a.type.bits % 16 == 0 and b.rng.random() < 0.3 else name, a)
    return b.call(name, a, *(b.operand(a.type) for _ in range(2 if name.startswith("fsh") else 1)))


@weight(1)
def overflow(b: Builder) -> Value:
    a = b.value(b.type(lambda kind: not kind.is_float and 1 < kind.bits <= 64))
    pair = f"{{{a.type}, {a.type.of('i1')}}}"
    both = b.let(
        f"call {pair} @llvm.{pick(b, 'uadd usub umul sadd ssub smul')}.with.overflow({a}, {b.operand(a.type)})"
    )
    b.pool.append(b.emit(a.type, f"extractvalue {pair} {both}, 0"))
    return b.emit(a.type.of("i1"), f"extractvalue {pair} {both}, 1")


@weight(2)
def idiom(b: Builder) -> Value | None:
    """What has an instruction of its own: a high product, a clamp, a bit field, a three-way choice of bits."""
    a = b.value(b.type(lambda kind: kind.element in ("i16", "i32", "i64") and kind.count <= 2))
    bits, sign = a.type.bits, pick(b, "s u")
    match pick(b, "high clamp field insert narrow"):
        case "high":
            x, y = (b.cast(f"{sign.replace('u', 'z')}ext", v, a.type.of(f"i{2 * bits}")) for v in (a, b.value(a.type)))
            return b.cast("trunc", b.binary("lshr", b.binary("mul", x, y), bits), a.type)
        case "clamp":
            return b.call(f"{sign}min", b.call(f"{sign}max", a, b.operand(a.type)), b.operand(a.type))
        case "field":
            return b.binary("and", b.binary("lshr", a, b.rng.randrange(0, bits, 4)), (1 << b.rng.randint(1, 16)) - 1)
        case "insert":
            mask = b.operand(a.type)
            return b.binary("or", b.binary("and", a, mask), b.binary("and", b.value(a.type), b.binary("xor", mask, -1)))
    if bits == 64:
        # llc drops the masks of 24-bit factors from a 64-bit multiply-add.
        return None
    spare, opcode = b.rng.choice((8, bits // 2, bits - 8)), "ashr" if sign == "s" else "lshr"
    x, y = (b.binary(opcode, b.binary("shl", v, spare), spare) for v in (a, b.value(a.type)))
    return b.binary("add", b.binary("mul", x, y), b.operand(a.type))


@weight(7)
def float_arithmetic(b: Builder) -> Value:
    a = real(b)
    match name := pick(b, "fadd fadd fsub fmul fmul fdiv fdiv fma sqrt ldexp"):
        case "fma":
            return b.rounded(b.call(name, a, b.operand(a.type), b.operand(a.type)))
        case "fsub":
            # llc takes 0 - x for -x.
            return b.rounded(b.binary(name, a, b.operand(a.type)))
        case "sqrt":
            return b.call(name, a)
        case "ldexp":
            exponent = b.binary("ashr", b.value(a.type.of("i32")), b.rng.choice((0, 20, 24, 27)))
            return b.rounded(b.call(name, a, exponent))
    return b.rounded(b.binary(name, *b.rng.sample([a, b.operand(a.type)], 2)))


@weight(4)
def float_intrinsic(b: Builder) -> Value:
    a = real(b)
    match name := pick(b, "fneg fneg fabs copysign floor ceil trunc roundeven round frexp class"):
        case "floor" | "ceil" | "roundeven" if a.type.element == "double" and b.setting.generation == 6:
            # llc's expansions of these are wrong just below zero.
            return a
        case "fneg":
            return b.emit(a.type, f"fneg {a}")
        case "copysign":
            return b.call(name, b.operand(a.type), b.number(a))
        case "class":
            classes = Value(I32, str(b.rng.getrandbits(8) << 2 | b.rng.choice((0, 3))))
            return b.call("is.fpclass", a, classes, kind=a.type.of("i1"))
        case "frexp" if a.type.count > 1:
            # The x86 back end mixes up the exponents of a vector.
            return a
        case "frexp":
            pair = f"{{{a.type}, {a.type.of('i32')}}}"
            both = b.let(f"call {pair} @llvm.frexp({a})")
            b.pool.append(b.emit(a.type, f"extractvalue {pair} {both}, 0"))
            is_finite = b.call("is.fpclass", a, Value(I32, "504"), kind=a.type.of("i1"))
            return b.select(is_finite, b.emit(a.type.of("i32"), f"extractvalue {pair} {both}, 1"), 0)
    return b.call(name, a)


@weight(2)
def float_min_max(b: Builder) -> Value:
    a, family = real(b), pick(b, "{}imum {}imumnum {}num")
    for _ in range(b.rng.randint(1, 2)):
        operands = [a, b.operand(a.type)]
        if family.endswith("num"):
            # minnum may treat a signalling NaN in either of two ways, and llc forgets to quiet some for minimumnum.
            quiet_nan = a.type.infinity | a.type.infinity >> 1
            operands = [b.select(b.binary("fcmp ord", x, x), x, quiet_nan) for x in operands]
        if family == "{}num":
            # It may return either zero.
            operands = [b.binary("fadd", value, 0) for value in operands]
        a = b.call(family.format(pick(b, "min max")), *operands)
    return a


@weight(3)
def compare(b: Builder) -> Value:
    a = b.value(b.type())
    if a.type.is_float:
        opcode = f"fcmp {pick(b, 'oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno')}"
    else:
        opcode = f"icmp {pick(b, 'eq ne slt sle sgt sge ult ule ugt uge')}"
    return b.binary(opcode, a, b.operand(a.type))


@weight(3)
def select(b: Builder) -> Value:
    condition = compare(b)
    assert condition
    kind = b.type(lambda kind: condition.type.count in (1, kind.count))
    return b.select(condition, b.operand(kind), b.operand(kind))


@weight(6)
def convert(b: Builder) -> Value:
    a = b.value(b.type())
    kind, sign = b.type(lambda kind: kind.count == a.type.count and kind != a.type), pick(b, "s u")
    if not a.type.is_float and not kind.is_float:
        return b.cast("trunc" if kind.bits < a.type.bits else pick(b, "zext sext"), a, kind)
    if not a.type.is_float:
        return b.cast(f"{sign}itofp", a, kind)
    if kind.is_float:
        a = b.cast("fpext", a, a.type.of("float")) if kind.bits == a.type.bits else a
        return b.rounded(b.cast("fptrunc" if kind.bits < a.type.bits else "fpext", a, kind))
    if kind.bits == 1:
        # llc converts to i1 by comparing with 1.
        return b.binary("fcmp une", a, 0)
    if b.rng.random() < 0.5 and kind.bits <= 64:
        return b.call(f"fpto{sign}i.sat", a, kind=kind)
    a = b.call("fabs", a) if sign == "u" else a
    fraction_bits = FLOATS[a.type.element][1]
    limit = (a.type.infinity >> fraction_bits + 1) + kind.bits - (sign == "s") << fraction_bits
    fits = b.binary("fcmp olt", b.call("fabs", a), min(limit, a.type.infinity))
    return b.select(fits, b.cast(f"fpto{sign}i", a, kind), 0)


@weight(2)
def bitcast(b: Builder) -> Value:
    a = b.value(b.type(lambda kind: kind.element in STORED))
    size = a.type.bits * a.type.count
    kinds = [Type(element, count) for element in STORED for count in (1, 2, 3, 4, 8)]
    kind = b.rng.choice([kind for kind in kinds if kind.bits * kind.count == size and b.allows(kind)])
    return b.flushed(b.cast("bitcast", b.number(a), kind))


@weight(3)
def vector(b: Builder) -> Value:
    a = b.value(b.type(lambda kind: kind.count > 1))
    index = below(b, a.type.count) if b.rng.random() < 0.5 else Value(I32, str(b.rng.randrange(a.type.count)))
    match pick(b, "extract insert shuffle reduce"):
        case "extract":
            return b.emit(a.type.scalar, f"extractelement {a}, {index}")
        case "insert":
            return b.emit(a.type, f"insertelement {a}, {b.operand(a.type.scalar)}, {index}")
        case "reduce" if not a.type.is_float:
            return b.call(f"vector.reduce.{pick(b, 'add mul xor smin umax')}", a, kind=a.type.scalar)
    mask = Type("i32", b.rng.choice((2, a.type.count)))
    places = mask.literal([b.rng.randrange(2 * a.type.count) for _ in range(mask.count)])
    return b.emit(mask.of(a.type.element), f"shufflevector {a}, {b.operand(a.type)}, {mask} {places}")


@weight(1)
def branch(b: Builder) -> Value | None:
    # GlobalISel keeps a phi of uniform values in an SGPR, even after a divergent branch.
    if b.depth >= MAX_DEPTH or b.setting.is_global_isel and b.uniformity < 1:
        return None
    kind, condition = b.type(), b.value(I1)
    arms, join, incoming = [b.fresh("then"), b.fresh("else")], b.fresh("join"), []
    b.do(f"br {condition}, label %{arms[0]}, label %{arms[1]}")
    for arm in arms:
        b.start(arm)
        with b.scope():
            b.compute(b.rng.randrange(4))
            incoming.append(f"[{b.operand(kind).name}, %{b.block}]")
        b.do(f"br label %{join}")
    b.start(join)
    return b.emit(kind, f"phi {kind} {', '.join(incoming)}")


@weight(1)
def loop(b: Builder) -> Value | None:
    if b.depth >= MAX_DEPTH:
        return None
    first, trips, before, head = b.value(b.type()), below(b, 5), b.block, b.fresh("loop")
    b.do(f"br label %{head}")
    b.start(head)
    phis, counter, carried = len(b.lines), Value(I32, b.fresh("%v")), Value(first.type, b.fresh("%v"))
    with b.scope():
        b.pool += [counter, carried]
        b.compute(b.rng.randint(1, 3))
        result = b.binary("fadd" if first.type.is_float else "add", carried, b.value(first.type))
        result = b.rounded(result)
    following, after = b.binary("add", counter, 1), b.fresh("after")
    b.do(f"br {b.binary('icmp ult', counter, trips)}, label %{head}, label %{after}")
    b.lines[phis:phis] = [
        f"  {counter.name} = phi i32 [0, %{before}], [{following.name}, %{b.block}]",
        f"  {carried.name} = phi {first.type} [{first.name}, %{before}], [{result.name}, %{b.block}]",
    ]
    b.start(after)
    return result


@weight(1)
def call(b: Builder) -> Value | None:
    if b.depth >= MAX_DEPTH:
        return None
    name = b.fresh(f"{b.name}_")
    callee = replace(b, name=name, allocas=[], lines=[], pool=[], used=set(), block="entry", depth=b.depth + 1)
    parameters, arguments = [], []
    for _ in range(b.rng.choice((1, 2, 3, 12))):
        kind = b.type()
        # What is passed in SGPRs must be uniform. llc's kernels overwrite a scratch descriptor with it.
        is_uniform = b.depth == 0 and b.setting.has_flat_scratch and kind.bits > 1 and b.rng.random() < 0.3
        usual, b.uniformity = b.uniformity, 1
        value = b.input(kind) if is_uniform else None
        b.uniformity = usual
        callee.pool.append(Value(kind, callee.fresh("%a")))
        parameters.append(f"{kind}{' inreg' * is_uniform} {callee.pool[-1].name}")
        arguments.append(f"{kind}{' inreg' * is_uniform} {(value or b.operand(kind)).name}")
    callee.compute(b.rng.randint(1, 5))
    result = callee.pool[-1]
    callee.do(f"ret {result}")
    common = f"{GLOBAL} %in, {GLOBAL} %out, i32 %lane"
    head = f"{pick(b, 'internal hidden dso_preemptable')} {result.type} @{name}({common}, {', '.join(parameters)}) noinline"
    b.globals.append(callee.define(head, head))
    return b.emit(result.type, f"call {result.type} @{name}({common}, {', '.join(arguments)})")


@weight(1)
def table(b: Builder) -> Value:
    kind, name = b.type(lambda kind: kind.element in STORED), b.fresh(f"@{b.name}_table")
    entries = ", ".join(str(b.constant(kind)) for _ in range(5))
    b.globals.append(f"{name} = {pick(b, 'internal dso_preemptable')} addrspace(4) constant [5 x {kind}] [{entries}]")
    return b.emit(kind, f"load {kind}, {CONSTANT} {b.let(f'getelementptr {kind}, {CONSTANT} {name}, {below(b, 5)}')}")


def own_memory(b: Builder, kind: Type, count: int, spaces: list[str]) -> tuple[str, str]:
    """A pointer's type and name. It points to `count` values that no other lane touches."""
    space, array = b.rng.choice(spaces), f"[{count} x {kind}]"
    if space == PRIVATE:
        pointer = b.fresh("%v")
        b.allocas.append(f"  {pointer} = alloca {array}, addrspace(5)")
    else:
        name = b.fresh(f"@{b.name}_memory")
        first = "undef" if space == LDS else "zeroinitializer"
        b.globals.append(f"{name} = internal {space[4:]} global [{LANES} x {array}] {first}")
        pointer = b.let(f"getelementptr {array}, {space} {name}, i32 %lane")
    # gfx6 has no flat memory, and until gfx9 llc's callees look for the apertures behind a null pointer.
    if b.rng.random() < 0.3 and b.setting.generation >= (7 if b.depth == 0 else 9):
        return "ptr", b.let(f"addrspacecast {space} {pointer} to ptr")
    return space, pointer


@weight(2)
def memory(b: Builder) -> Value:
    kind = b.type(lambda kind: kind.element in STORED and kind.count != 3)
    # GlobalISel indexes an array of vectors wrongly once it is in registers.
    private = GLOBAL if b.setting.is_global_isel and kind.count > 1 else PRIVATE
    space, base = own_memory(b, kind, 3, [private, GLOBAL] + [LDS] * (b.depth == 0))
    volatile = "volatile " * (b.rng.random() < 0.3)
    for index in (*(Value(I32, str(n)) for n in range(3)), below(b, 3)):
        value = b.number(b.operand(kind))
        b.do(f"store {volatile}{value}, {space} {b.let(f'getelementptr {kind}, {space} {base}, {index}')}")
    size = kind.bits * kind.count
    part = b.rng.choice([kind, *(part for part in map(Type, STORED) if part.bits <= size and b.allows(part))])
    pointer = b.let(f"getelementptr {part}, {space} {base}, {below(b, 3 * size // (part.bits * part.count))}")
    return b.flushed(b.emit(part, f"load {volatile}{part}, {space} {pointer}"))


@weight(1)
def atomic(b: Builder) -> Value:
    floats = [name for name in ("float", "double", "half") if not b.flushes and b.allows(Type(name))]
    kind = Type(b.rng.choice(("i32", "i32", "i32", "i64", "i64", "i16", *floats)))
    # llc widens a narrow atomic to a word.
    space, pointer = own_memory(b, kind, max(1, 32 // kind.bits), [GLOBAL] + [LDS] * (b.depth == 0))
    first, place, order = b.number(b.value(kind)), f"{space} {pointer}", 'syncscope("agent") monotonic'
    b.do(f"store {first}, {place}")
    value = b.number(b.operand(kind))
    names = "xchg add sub and or xor nand min max umin umax uinc_wrap udec_wrap usub_cond usub_sat cmpxchg"
    name = pick(b, "fadd fadd fsub fminimum" if kind.is_float else names)
    if name == "cmpxchg":
        both = b.let(f"cmpxchg {place}, {b.select(b.value(I1), first, b.value(kind))}, {value} {order} monotonic")
        b.pool.append(b.emit(I1, f"extractvalue {{{kind}, i1}} {both}, 1"))
    else:
        promises = ", !amdgpu.no.fine.grained.memory !{}, !amdgpu.no.remote.memory !{}"
        b.pool.append(b.emit(kind, f"atomicrmw {name} {place}, {value} {order}{promises}"))
    return b.emit(kind, f"load {kind}, {place}")


@weight(1)
def shared_atomic(b: Builder) -> Value | None:
    """All lanes update one word, which llc turns into a scan across the wave. Lanes go in rising order."""
    if b.depth > 0:
        return None
    kind, name = Type(pick(b, "i32 i32 i64")), b.fresh(f"@{b.name}_sum")
    b.globals.append(f"{name} = internal addrspace(1) global {b.constant(kind)}")
    operation = pick(b, "add add sub and or xor min max umin umax")
    return b.emit(kind, f'atomicrmw {operation} {GLOBAL} {name}, {b.value(kind)} syncscope("agent") monotonic')
