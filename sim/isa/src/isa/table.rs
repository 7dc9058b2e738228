//! The map from mnemonics to meanings.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use waveproof_asm::opcode::{Matrix, MatrixUnit};
use waveproof_asm::target::Target;
use waveproof_uop::matrix::Product;
use waveproof_uop::{Float, Int};

use crate::context::Inst;

#[derive(Clone)]
pub struct Definition {
    pub meaning: Arc<dyn Fn(&Inst) + Send + Sync>,
    /// Shared by the mnemonics that have this one meaning.
    pub number: usize,
    applies: fn(Target) -> bool,
}

#[derive(Default)]
pub(super) struct Table {
    definitions: FxHashMap<String, Vec<Definition>>,
    /// By their unit, and whether they are sparse. Their names have all else.
    matrices: Vec<((MatrixUnit, bool), Definition)>,
    families: FxHashMap<&'static str, usize>,
    count: usize,
}

impl Table {
    pub fn find(&self, mnemonic: &str, target: Target) -> Option<&Definition> {
        let Some(named) = self.definitions.get(mnemonic) else {
            let Matrix { unit, is_sparse, .. } = Matrix::of_mnemonic(mnemonic)?;
            return self.matrices.iter().find(|(kind, _)| *kind == (unit, is_sparse)).map(|(_, definition)| definition);
        };
        named.iter().find(|definition| (definition.applies)(target))
    }

    pub fn define_matrix(&mut self, unit: MatrixUnit, is_sparse: bool, meaning: fn(&Inst, Matrix, Product)) {
        let meaning = Arc::new(move |i: &Inst| {
            let described = i.instruction().matrix().zip(super::matrix::product(i.instruction(), i.target()));
            let (matrix, product) = described.expect("it was found by its shape");
            meaning(i, matrix, product);
        });
        let number = self.next_number();
        self.matrices.push(((unit, is_sparse), Definition { meaning, number, applies: |_| true }));
    }

    /// For one text that is given once for each combination of formats. They all count as one definition.
    pub fn define_family(
        &mut self,
        family: &'static str,
        names: &str,
        meaning: impl Fn(&Inst) + Send + Sync + 'static,
    ) {
        let next = self.next_number();
        let number = *self.families.entry(family).or_insert(next);
        self.add(names, Definition { meaning: Arc::new(meaning), number, applies: |_| true });
    }

    fn next_number(&mut self) -> usize {
        self.count += 1;
        self.count - 1
    }

    fn add(&mut self, names: &str, definition: Definition) {
        for name in names.split_whitespace().flat_map(expand) {
            self.definitions.entry(name).or_default().push(definition.clone());
        }
    }

    pub fn define(&mut self, names: &str, meaning: impl Fn(&Inst) + Send + Sync + 'static) {
        self.define_on(|_| true, names, meaning);
    }

    /// For a name whose meaning depends on the target. The first definition that applies wins.
    pub fn define_on(
        &mut self,
        applies: fn(Target) -> bool,
        names: &str,
        meaning: impl Fn(&Inst) + Send + Sync + 'static,
    ) {
        let number = self.next_number();
        self.add(names, Definition { meaning: Arc::new(meaning), number, applies });
    }

    /// The destination is a function of the sources.
    pub fn ints<const N: usize>(&mut self, names: &str, f: for<'b> fn([Int<'b>; N]) -> Int<'b>) {
        self.define(names, move |i| i.set(f(i.ints())));
    }

    /// The same, and SCC says whether the result is not zero.
    pub fn ints_tested<const N: usize>(&mut self, names: &str, f: for<'b> fn([Int<'b>; N]) -> Int<'b>) {
        self.define(names, move |i| i.set_and_test(f(i.ints())));
    }

    /// The same, and `clamp` saturates the exact result.
    pub fn ints_clamped<const N: usize>(&mut self, names: &str, f: for<'b> fn([Int<'b>; N]) -> Int<'b>) {
        self.define(names, move |i| i.set_clamped(f(i.ints().map(|value| i.widen_for_clamp(value)))));
    }

    pub fn floats<const N: usize>(&mut self, names: &str, f: for<'b> fn([Float<'b>; N]) -> Float<'b>) {
        self.define(names, move |i| i.set_float(f(i.floats())));
    }

    /// Instructions that change no value.
    pub fn hints(&mut self, names: &str) {
        self.define(names, |i| i.accept_everything());
    }
}

/// `a{b,c}d` is `abd` and `acd`.
fn expand(pattern: &str) -> Vec<String> {
    let Some((before, (choices, after))) =
        pattern.split_once('{').and_then(|(a, rest)| Some((a, rest.split_once('}')?)))
    else {
        return vec![pattern.to_owned()];
    };
    let endings = expand(after);
    choices.split(',').flat_map(|choice| endings.iter().map(move |ending| [before, choice, ending].concat())).collect()
}
