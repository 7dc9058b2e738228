use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus as Rng;
use waveproof_uop::{MAX_ARGS, Op, eval};

use super::{Bits, Circuit, constant, width};
use crate::samples;

fn expected(op: Op, args: &[u64]) -> u64 {
    let mut padded = [0; MAX_ARGS];
    padded[..args.len()].copy_from_slice(args);
    eval(op, padded)
}

#[test]
fn every_circuit_computes_its_micro_op() {
    let rng = &mut Rng::seed_from_u64(1);
    for op in [samples::integer_ops(), samples::float_ops()].concat() {
        let mut circuit = Circuit::default();
        let inputs: Vec<Bits> =
            (0..op.arity()).map(|n| (0..width(op.arg_type(n))).map(|_| circuit.input()).collect()).collect();
        let output = circuit.micro_op(op, &inputs);
        for _ in 0..600 {
            let runs: Vec<Vec<u64>> = (0..64).map(|_| samples::operands(rng, op)).collect();
            let input_bits = inputs.iter().enumerate().flat_map(|(n, bits)| (0..bits.len()).map(move |bit| (n, bit)));
            let mut columns =
                input_bits.map(|(n, bit)| runs.iter().rfold(0, |later, run| later << 1 | run[n] >> bit & 1));
            let mut values = Vec::new();
            for gate in circuit.gates() {
                values.push(gate.evaluate(&values).or_else(|| columns.next()).unwrap());
            }
            for (run, args) in runs.iter().enumerate() {
                let found = output.iter().rfold(0, |high, wire| high << 1 | wire.read(values[wire.gate()]) >> run & 1);
                assert_eq!(found, expected(op, args), "{op:?} on {args:x?}");
            }
        }
    }
}

/// Gates with constant operands take shortcuts of their own.
#[test]
fn every_circuit_folds_constants() {
    let rng = &mut Rng::seed_from_u64(2);
    for op in [samples::integer_ops(), samples::float_ops()].concat() {
        for _ in 0..100 {
            let args = samples::operands(rng, op);
            let inputs: Vec<Bits> =
                args.iter().enumerate().map(|(n, &arg)| constant(arg, width(op.arg_type(n)))).collect();
            let output = Circuit::default().micro_op(op, &inputs);
            assert_eq!(output, constant(expected(op, &args), width(op.result_type())), "{op:?} on {args:x?}");
        }
    }
}

#[test]
fn every_shortcut_of_a_gate_keeps_its_truth_table() {
    let mut circuit = Circuit::default();
    let plain = [super::Wire::FALSE, circuit.input(), circuit.input(), circuit.input()];
    let wires: Vec<_> = plain.into_iter().flat_map(|wire| [wire, !wire]).collect();
    let triples = (0..512).map(|n| [n % 8, n / 8 % 8, n / 64].map(|n| wires[n]));
    let built: Vec<_> = triples
        .map(|[a, b, c]| {
            ([a, b, c], [circuit.and(a, b), circuit.xor(a, b), circuit.mux(a, b, c), circuit.majority(a, b, c)])
        })
        .collect();
    let (mut values, mut inputs) = (Vec::new(), [0xaa, 0xcc, 0xf0].into_iter());
    for gate in circuit.gates() {
        values.push(gate.evaluate(&values).or_else(|| inputs.next()).unwrap());
    }
    for (operands, outputs) in built {
        let [a, b, c] = operands.map(|wire| wire.read(values[wire.gate()]));
        assert_eq!(
            outputs.map(|wire| wire.read(values[wire.gate()])),
            [a & b, a ^ b, a & b | !a & c, a & b | a & c | b & c]
        );
    }
}
