//! The meaning of IR on constants, against the host, and what the parser refuses.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use waveproof_ir::abi::{Abi, Interface};
use waveproof_ir::lift::{Choices, LiftConfig, Objects, lift, undef_bits_register};
use waveproof_sim::diagnostic::Source;
use waveproof_sim::lift::Options;
use waveproof_sim::reg::Reg;
use waveproof_sim::target::Target;
use waveproof_sim::uop::{Op, Program};

fn program(text: &str) -> Result<Program, String> {
    let module = waveproof_ir::parse(&Source::new("test.ll", text)).map_err(|error| error.to_string())?;
    let (function, abi) = (module.functions.first().ok_or("no function")?, Abi::new(Target::new("gfx1100", None)?));
    let (interface, objects) =
        (Interface::of(function, &abi)?, Objects::new(&module, function, None, &Default::default()));
    let config = LiftConfig {
        module: &module,
        function,
        abi,
        interface,
        objects,
        descriptor: None,
        choices: Choices::default(),
        is_exhaustive: false,
    };
    let options = Options { fixed: vec![(Reg::ExecLo, !0)], ..Options::default() };
    lift(&config, &options).map(|lifted| lifted.program).map_err(|beyond| beyond.reason)
}

/// The result's bits with the free ones set, and the free ones. `None` if it is undefined.
fn evaluate(ty: &str, instruction: &str) -> Option<(u128, u128)> {
    let program = program(&format!("define {ty} @f() {{\n %r = {instruction}\n ret {ty} %r\n}}")).unwrap();
    let block = &program.blocks[0];
    let word = |reg| {
        block.writes.iter().find(|(written, _)| *written == reg).map_or(0, |&(_, id)| block.graph.constant(id).unwrap())
    };
    let [bits, free] = [|reg| reg, undef_bits_register]
        .map(|place| (0..4).rfold(0, |high, n| high << 32 | u128::from(word(place(Reg::V(n))))));
    program.ops().all(|op| !matches!(op, Op::Halt(_))).then_some((bits | free, free))
}

#[track_caller]
fn assert_float(ty: &str, instruction: &str, is_nan: bool, bits: u64) {
    let (found, free) = evaluate(ty, instruction).unwrap();
    assert!(
        if is_nan { free != 0 } else { (found, free) == (bits.into(), 0) },
        "{instruction}: {found:#x}, not {bits:#x}"
    );
}

/// Numbers of every length, with long runs of ones and zeros.
fn number() -> impl Strategy<Value = u128> {
    (any::<u128>(), 0..128u32, 0..128u32, any::<bool>())
        .prop_map(|(bits, left, right, inverts)| (bits << left >> right) ^ if inverts { !0 } else { 0 })
}

fn double() -> impl Strategy<Value = f64> {
    prop_oneof![prop::num::f64::ANY, (-9.0..9.0), number().prop_map(|bits| f64::from_bits(bits as u64))]
}

fn single() -> impl Strategy<Value = f32> {
    prop_oneof![prop::num::f32::ANY, (-9.0..9.0f32), number().prop_map(|bits| f32::from_bits(bits as u32))]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, cases: 600, ..ProptestConfig::default() })]

    #[test]
    fn integers_of_any_width(width in prop_oneof![1..=128u32, Just(32), Just(64), Just(128)], a in number(), b in number()) {
        let (ty, spare) = (format!("i{width}"), 128 - width);
        let (mask, signed) = (u128::MAX >> spare, |value: u128| (value << spare).cast_signed() >> spare);
        let (a, b, n) = (a & mask, b & mask, ((b & mask) % u128::from(width)) as u32);
        let (x, y, lowest) = (signed(a), signed(b), i128::MIN >> spare);
        let (exact, poison) = (|value: u128| Some((value & mask, 0)), Some((mask, mask)));
        let if_fits = |value: Option<i128>| value.filter(|&it| signed(it as u128) == it).map_or(poison, |it| exact(it as u128));
        let divides = y != 0 && (x, y) != (lowest, -1);
        let cases = [
            (format!("add nsw {ty} {a}, {b}"), if_fits(x.checked_add(y))),
            (format!("sub nsw {ty} {a}, {b}"), if_fits(x.checked_sub(y))),
            (format!("mul nsw {ty} {a}, {b}"), if_fits(x.checked_mul(y))),
            (format!("mul nuw {ty} {a}, {b}"), a.checked_mul(b).filter(|&it| it <= mask).map_or(poison, exact)),
            (format!("udiv {ty} {a}, {b}"), a.checked_div(b).and_then(exact)),
            (format!("urem {ty} {a}, {b}"), a.checked_rem(b).and_then(exact)),
            (format!("sdiv {ty} {a}, {b}"), divides.then(|| (x / y) as u128).and_then(exact)),
            (format!("srem {ty} {a}, {b}"), divides.then(|| (x % y) as u128).and_then(exact)),
            (format!("shl {ty} {a}, {b}"), if b < width.into() { exact(a << b) } else { poison }),
            (format!("ashr {ty} {a}, {n}"), exact((x >> n) as u128)),
            (format!("call {ty} @llvm.fshl({ty} {a}, {ty} {b}, {ty} {b})"), exact(a << n | b.unbounded_shr(width - n))),
            (format!("call {ty} @llvm.ctlz({ty} {a}, i1 false)"), exact((a.leading_zeros() - spare).into())),
            (format!("call {ty} @llvm.cttz({ty} {a}, i1 false)"), exact(a.trailing_zeros().min(width).into())),
            (format!("call {ty} @llvm.bitreverse({ty} {a})"), exact(a.reverse_bits() >> spare)),
            (format!("call {ty} @llvm.ssub.sat({ty} {a}, {ty} {b})"), exact(x.saturating_sub(y).clamp(lowest, !lowest) as u128)),
        ];
        for (instruction, expected) in cases {
            prop_assert_eq!(evaluate(&ty, &instruction), expected, "{}", instruction);
        }
    }

    #[test]
    fn division_and_roots_round_as_the_host_does(a in double(), b in double(), c in single(), d in single()) {
        let [x, y] = [a, b].map(|it| format!("{:#018x}", it.to_bits()));
        let [z, w] = [c, d].map(|it| format!("bitcast (i32 {} to float)", it.to_bits()));
        for (instruction, value) in [(format!("fdiv double {x}, {y}"), a / b), (format!("call double @llvm.sqrt(double {x})"), a.sqrt()), (format!("call double @llvm.round(double {x})"), a.round())] {
            assert_float("double", &instruction, value.is_nan(), value.to_bits());
        }
        for (instruction, value) in [(format!("fdiv float {z}, {w}"), c / d), (format!("call float @llvm.sqrt(float {z})"), c.sqrt())] {
            assert_float("float", &instruction, value.is_nan(), value.to_bits().into());
        }
    }

    #[test]
    fn wide_conversions_round_as_the_host_does(n in number(), a in double(), scale in 0..130) {
        assert_float("float", &format!("uitofp i128 {n} to float"), false, (n as f32).to_bits().into());
        assert_float("float", &format!("sitofp i64 {} to float", n as i64), false, (n as i64 as f32).to_bits().into());
        assert_float("double", &format!("sitofp i128 {} to double", n as i128), false, (n as i128 as f64).to_bits());
        let a = a * 2f64.powi(scale);
        let x = format!("double {:#018x}", a.to_bits());
        prop_assert_eq!(evaluate("i64", &format!("call i64 @llvm.fptosi.sat({x})")), Some((u128::from(a as i64 as u64), 0)));
        prop_assert_eq!(evaluate("i128", &format!("call i128 @llvm.fptoui.sat({x})")), Some((a as u128, 0)));
        let expected = if a > -1.0 && a < 256.0 { (a as u128, 0) } else { (255, 255) };
        prop_assert_eq!(evaluate("i8", &format!("fptoui {x} to i8")), Some(expected));
    }
}

proptest! {
    // A remainder takes thousands of steps.
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, cases: 100, ..ProptestConfig::default() })]

    #[test]
    fn remainders_are_those_of_the_host(a in double(), b in double(), c in single(), d in single()) {
        let instruction = format!("frem double {:#018x}, {:#018x}", a.to_bits(), b.to_bits());
        assert_float("double", &instruction, (a % b).is_nan(), (a % b).to_bits());
        let [z, w] = [c, d].map(|it| format!("bitcast (i32 {} to float)", it.to_bits()));
        assert_float("float", &format!("frem float {z}, {w}"), (c % d).is_nan(), (c % d).to_bits().into());
    }
}

const SAMPLE: &str = "%T = type { i8 , [ 2 x <2 x half> ] } \n @g = addrspace(4) constant [ 2 x i32 ] [ i32 1 , i32 2 ] \n\
    define i64 @f ( i32 %n , ptr addrspace(1) %p , double %d ) #0 { \n %a = alloca %T , addrspace(5) \n br label %loop \n\
    loop: \n %i = phi i32 [ 0 , %0 ] , [ %j , %loop ] \n %q = getelementptr %T , ptr addrspace(1) %p , i32 %i , i32 1 \n\
    %v = load <2 x half> , ptr addrspace(1) %q , align 4 \n %s = call <2 x half> @llvm.fma.v2f16 ( <2 x half> %v , <2 x half> %v , <2 x half> undef ) \n\
    store <2 x half> %s , ptr addrspace(5) %a \n %k = load i32 , ptr addrspace(4) @g , !range !0 \n\
    %j = call i32 @llvm.amdgcn.readlane.i32 ( i32 %k , i32 %i ) \n %c = icmp ult i32 %j , %n \n br i1 %c , label %loop , label %end \n\
    end: \n %r = fptosi double %d to i64 \n ret i64 %r \n } \n attributes #0 = { \"amdgpu-ieee\" = \"false\" } \n !0 = !{ i32 0 , i32 9 }";

#[test]
fn the_sample_lifts_to_one_loop() {
    assert_eq!(program(SAMPLE).unwrap().blocks.len(), 3);
}

#[test]
fn limits_are_stated() {
    let nested = format!("define void @f({}i8{} %x) {{ ret void }}", "{".repeat(999), "}".repeat(999));
    let irreducible = "define void @f(i1 %c) {\nbr i1 %c, label %a, label %b\na:\nbr label %b\nb:\nbr label %a\n}";
    let cases = [
        (&*nested, "nested more than 64"),
        ("%T = type { %T }\ndefine void @f(%T %x) { ret void }", "nested more than 64"),
        ("define void @f([99999999999 x {}] %x) { ret void }", "over 4096 elements"),
        ("define void @f(i32* %x) { ret void }", "typed pointers"),
        ("define i256 @f(i256 %x) { ret i256 %x }", "over 128 bits"),
        (irreducible, "irreducible"),
    ];
    for (text, message) in cases {
        let error = program(text).unwrap_err();
        assert!(error.contains(message), "{error}");
    }
}
