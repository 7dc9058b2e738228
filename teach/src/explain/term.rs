//! Expressions as a reader sees them, and how they are printed.

use rustc_hash::FxHashMap;

/// A repeated expression up to this long is printed again, and any over the second length gets a name.
const REPEATED_LENGTH: usize = 14;
const LONGEST: usize = 48;
/// How far into a choice to look for the same choice again.
const ASSUMPTION_DEPTH: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Leaf(String),
    Prefix(&'static str),
    Infix(&'static str),
    Call(String),
    /// `a[b]`
    Index,
    /// `a ? b : c`
    Choice,
}

impl Shape {
    pub fn call(name: &str) -> Shape {
        Shape::Call(name.to_owned())
    }
}

/// A place in [`Terms`]. Operands come before their users.
pub type Term = usize;

#[derive(Default)]
pub struct Terms {
    terms: Vec<(Shape, Vec<Term>)>,
    shared: FxHashMap<(Shape, Vec<Term>), Term>,
}

impl Terms {
    pub fn add(&mut self, shape: Shape, args: &[Term]) -> Term {
        *self.shared.entry((shape, args.to_vec())).or_insert_with_key(|term| {
            self.terms.push(term.clone());
            self.terms.len() - 1
        })
    }

    pub fn leaf(&mut self, text: impl ToString) -> Term {
        self.add(Shape::Leaf(text.to_string()), &[])
    }

    pub fn get(&self, term: Term) -> (&Shape, &[Term]) {
        (&self.terms[term].0, &self.terms[term].1)
    }

    pub fn choice(&mut self, condition: Term, yes: Term, no: Term) -> Term {
        if let (Shape::Prefix("!"), &[opposite]) = self.get(condition) {
            return self.choice(opposite, no, yes);
        }
        let yes = self.assuming(yes, condition, ASSUMPTION_DEPTH);
        self.add(Shape::Choice, &[condition, yes, no])
    }

    /// Drops the choices that `condition` has already made.
    fn assuming(&mut self, term: Term, condition: Term, depth: usize) -> Term {
        let (shape, args) = self.terms[term].clone();
        let (outer, parts) = self.get(condition);
        match shape {
            Shape::Choice if args[0] == condition || *outer == Shape::Infix("&&") && parts.contains(&args[0]) => {
                args[1]
            }
            _ if depth == 0 => term,
            _ => {
                let args: Vec<Term> = args.into_iter().map(|arg| self.assuming(arg, condition, depth - 1)).collect();
                self.add(shape, &args)
            }
        }
    }

    /// Those of `candidates` that `roots` are made with, not counting what is inside the `opaque` terms.
    pub fn among(&self, roots: &[Term], candidates: &[Term], opaque: &[Term]) -> Vec<Term> {
        let uses = self.uses(roots, opaque);
        candidates.iter().copied().filter(|&term| uses[term] > 0).collect()
    }

    /// The definitions of temporaries, and then the text of each root. Those in `named` always get a temporary.
    pub fn print(&self, roots: &[Term], named: &[Term]) -> (Vec<String>, Vec<String>) {
        let uses = self.uses(roots, &[]);
        let (mut definitions, mut printed) = (Vec::new(), Vec::<Printed>::new());
        for (term, (shape, args)) in self.terms.iter().enumerate() {
            let mut own = match uses[term] {
                0 => Printed::default(),
                _ => Printed::new(shape, &args.iter().map(|&arg| &printed[arg]).collect::<Vec<_>>()),
            };
            let is_repeated = uses[term] > 1 && own.text.len() > REPEATED_LENGTH && !args.is_empty();
            if named.contains(&term) || is_repeated || own.text.len() > LONGEST && !roots.contains(&term) {
                let name = format!("t{}", definitions.len());
                definitions.push(format!("{name} = {}", own.text));
                own = Printed { text: name, operator: None };
            }
            printed.push(own);
        }
        (definitions, roots.iter().map(|&root| printed[root].text.clone()).collect())
    }

    fn uses(&self, roots: &[Term], opaque: &[Term]) -> Vec<usize> {
        let (mut uses, mut is_open) = (vec![0; self.terms.len()], vec![true; self.terms.len()]);
        opaque.iter().for_each(|&term| is_open[term] = false);
        roots.iter().for_each(|&root| uses[root] += 1);
        for (term, (_, args)) in self.terms.iter().enumerate().rev() {
            if uses[term] > 0 && is_open[term] {
                args.iter().for_each(|&arg| uses[arg] += 1);
            }
        }
        uses
    }
}

#[derive(Default)]
struct Printed {
    text: String,
    /// The outermost one, if the text needs parentheses to be an operand.
    operator: Option<&'static str>,
}

impl Printed {
    fn new(shape: &Shape, args: &[&Printed]) -> Printed {
        let (text, operator) = match shape {
            Shape::Leaf(text) => (text.clone(), None),
            Shape::Prefix(operator) => (format!("{operator}{}", args[0].under("")), None),
            &Shape::Infix(operator) => {
                let right = args[1].under(if operator == "-" { "" } else { operator });
                (format!("{} {operator} {right}", args[0].under(operator)), Some(operator))
            }
            Shape::Call(name) => {
                (format!("{name}({})", args.iter().map(|arg| arg.text.as_str()).collect::<Vec<_>>().join(", ")), None)
            }
            Shape::Index => (format!("{}[{}]", args[0].under(""), args[1].text), None),
            Shape::Choice => (format!("{} ? {} : {}", args[0].under("?"), args[1].under("?"), args[2].text), Some("?")),
        };
        Printed { text, operator }
    }

    /// Only the precedences that everyone knows by heart go without parentheses.
    fn under(&self, outer: &str) -> String {
        let is_comparison = |operator: &str| matches!(operator, "==" | "!=" | "<" | "<s" | ">=" | ">=s" | ">" | "<=");
        let is_bare = self.operator.is_none_or(|inner| match outer {
            "?" => inner != "?",
            "&&" | "||" => inner == outer || is_comparison(inner),
            "+" | "-" => matches!(inner, "+" | "-" | "*"),
            "*" | "&" | "|" | "^" => inner == outer,
            _ => is_comparison(outer) && matches!(inner, "+" | "-" | "*"),
        });
        if is_bare { self.text.clone() } else { format!("({})", self.text) }
    }
}
