//! Reading textual LLVM IR.
//!
//! What is not IR is an error. What is IR but beyond us costs only the body of the function that has it. Declarations,
//! debug information and attributes that change no value are skipped.

mod attributes;
mod body;
mod constant;
mod facts;
mod global;
mod instruction;
mod metadata;
mod tokens;
mod types;

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use waveproof_sim::diagnostic::{Diagnostic, Source};

use self::body::Names;
use self::tokens::{Cursor, Token};
use crate::alias::Node;
use crate::{CallingConvention, Function, Module, Parameter, Type, Unsupported};

/// How deeply types and constants may nest.
const MAX_NESTING: usize = 64;
/// A splat, or the name of an attribute group or of metadata, stands for more tokens than it has. Together they may
/// stand for this many, and for [`EXPANSION_PER_TOKEN`] more for each token of the file.
const MAX_EXPANSION: usize = 1 << 20;
const EXPANSION_PER_TOKEN: usize = 16;
/// The most constant data that one file may define.
const MAX_CONSTANT_BYTES: usize = 256 << 20;

enum Failure {
    Invalid(Diagnostic),
    Unsupported(Unsupported),
}

type Result<T, E = Failure> = std::result::Result<T, E>;

struct Parser<'t> {
    at: Cursor<'t>,
    /// What follows the `=` of each named type, attribute group and metadata node, by its name with the sigil.
    definitions: FxHashMap<&'t str, Cursor<'t>>,
    named_types: FxHashMap<&'t str, Type>,
    /// The alias metadata that has been read. `None` while a node is being read, since a scope names itself.
    nodes: FxHashMap<&'t str, Option<Arc<Node>>>,
    names: Names<'t>,
    depth: usize,
    expansion_left: usize,
}

pub fn parse(source: &Source) -> Result<Module, Diagnostic> {
    source.require_plain_text()?;
    let tokens = tokens::tokenize(source.text()).map_err(|error| error.in_source(source))?;
    let is_definition = |window: &[Token]| {
        let named =
            window[0].text.starts_with(['#', '!']) || window[0].text.starts_with('%') && window[2].text == "type";
        named && window[1].text == "="
    };
    let definitions = tokens.windows(3).enumerate().filter(|(_, window)| is_definition(window));
    let definitions = definitions.map(|(at, window)| (window[0].text, Cursor { rest: &tokens[at + 2..] })).collect();
    let at = Cursor { rest: &tokens };
    let expansion_left = MAX_EXPANSION + EXPANSION_PER_TOKEN * tokens.len();
    let mut parser = Parser {
        at,
        definitions,
        named_types: FxHashMap::default(),
        nodes: FxHashMap::default(),
        names: Names::default(),
        depth: 0,
        expansion_left,
    };
    parser.module(source).map_err(|failure| match failure {
        Failure::Invalid(error) => error.in_source(source),
        Failure::Unsupported(Unsupported { reason, offset }) => source.error(offset..offset, reason),
    })
}

fn too_deep(token: Token) -> Failure {
    token.error(format!("this is nested more than {MAX_NESTING} deep"))
}

impl<'t> Parser<'t> {
    fn module(&mut self, source: &Source) -> Result<Module> {
        const SKIPPED: [&str; 7] =
            ["declare", "attributes", "target", "source_filename", "module", "uselistorder", "^"];
        let flag = self.at.rest.windows(4).find(|it| it[0].text == "!\"amdhsa_code_object_version\"");
        let code_object_version = flag.and_then(|it| it[3].text.parse().ok());
        // As in `!{i32 1, !"amdgpu_printf_kind", !"buffered"}`.
        let flags =
            self.at.rest.windows(8).filter(|it| {
                [it[0].text, it[1].text, it[3].text] == ["{", "i32", ","] && it[4].text.starts_with("!\"amd")
            });
        let target_flags = flags.map(|it| (it[4].name().to_owned(), [it[6].text, it[7].text].concat())).collect();
        let mut module = Module {
            target_flags,
            source: source.clone(),
            triple: None,
            code_object_version,
            functions: Vec::new(),
            globals: BTreeMap::new(),
            symbols: BTreeMap::new(),
            data_layout: None,
            assembly: Vec::new(),
        };
        let (mut defined, mut constant_bytes) = (rustc_hash::FxHashSet::default(), 0);
        loop {
            let (start, first) = (self.at, self.at.next());
            match first.text {
                "" => return Ok(module),
                "define" => {
                    let function = self.function(first)?;
                    if !defined.insert(function.name.clone()) {
                        return Err(first.error(format!("`@{:.80}` is defined twice", function.name)));
                    }
                    module.functions.push(function);
                    continue;
                }
                "target" if self.at.eat("triple") && self.at.eat("=") => {
                    module.triple = Some(self.at.next().name().into())
                }
                "target" if self.at.eat("datalayout") && self.at.eat("=") => {
                    module.data_layout = Some(self.at.next().name().into())
                }
                "module" if self.at.eat("asm") => module.assembly.push(self.at.next().name().into()),
                name if name.starts_with('@') => {
                    if let Ok(global) = self.attempt(Parser::global)? {
                        constant_bytes += global.contents().map_or(0, <[u8]>::len);
                        if constant_bytes > MAX_CONSTANT_BYTES {
                            let limit = MAX_CONSTANT_BYTES >> 20;
                            return Err(first.error(format!("this file defines more than {limit} MiB of data")));
                        }
                        module.globals.insert(first.name().to_owned(), global);
                    }
                }
                word if SKIPPED.contains(&word) || word.starts_with(['%', '!', '$']) => {}
                _ => return Err(start.expected("`define`, `declare` or another top-level item of LLVM IR")),
            }
            // What is skipped may go on over several lines.
            let starts_item = |text: &str, second: &str| {
                text.is_empty()
                    || text == "define"
                    || SKIPPED.contains(&text)
                    || second == "=" && !text.starts_with('"')
            };
            while !(self.at.peek().starts_line && starts_item(self.at.ahead(0), self.at.ahead(1))) {
                self.at.skip()?;
            }
            if first.text.starts_with('@') {
                let symbol = global::symbol(&start.rest[1..start.rest.len() - self.at.rest.len()]);
                if let (Some(global), Some(align)) = (module.globals.get_mut(first.name()), symbol.align) {
                    global.align = align;
                }
                module.symbols.insert(first.name().to_owned(), symbol);
            }
        }
    }

    /// Goes back to where it started if what it reads is beyond us.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Result<T, Unsupported>> {
        let start = self.at;
        match read(self) {
            Ok(value) => Ok(Ok(value)),
            Err(Failure::Unsupported(unsupported)) => {
                self.at = start;
                Ok(Err(unsupported))
            }
            Err(invalid) => Err(invalid),
        }
    }

    fn unsupported(&self, token: Token, what: &str) -> Failure {
        Failure::Unsupported(Unsupported { reason: format!("{what} is not modelled"), offset: token.offset })
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(too_deep(self.at.peek()));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads what a name stands for, and comes back.
    fn follow<T>(&mut self, name: Token, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let undefined = || name.error(format!("`{:.80}` is not defined", name.text));
        let definition = *self.definitions.get(name.text).ok_or_else(undefined)?;
        let here = std::mem::replace(&mut self.at, definition);
        let result = self.nested(read);
        let length = definition.rest.len() - std::mem::replace(&mut self.at, here).rest.len();
        self.expand(name, length).and(result)
    }

    /// Keeps time and memory in proportion to the file.
    fn expand(&mut self, token: Token, count: usize) -> Result<()> {
        let too_many =
            || token.error(format!("this file's splats and attributes expand to over {MAX_EXPANSION} items"));
        self.expansion_left = self.expansion_left.checked_sub(count).ok_or_else(too_many)?;
        Ok(())
    }

    /// Items with commas between them, up to and including `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.at.eat(close) {
            if !items.is_empty() && !self.at.eat(",") {
                return Err(self.at.expected(&format!("`,` or `{close}`")));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn function(&mut self, define: Token) -> Result<Function> {
        let mut header = self.at.rest.iter().take_while(|token| !token.text.starts_with('@'));
        let convention = header.find_map(|token| CallingConvention::from_keyword(token.text));
        let (facts, attributes) = self.facts_and_attributes()?;
        let result = Parameter { name: String::new(), ty: self.value_type()?, facts, attributes };
        let name = self.at.starting_with('@', "the function's name")?.name().to_owned();
        self.names = Names::default();
        self.at.expect("(")?;
        let listed = self.list(")", Parser::parameter)?;
        let is_variadic = listed.iter().any(Option::is_none);
        let parameters = listed.into_iter().flatten().collect();

        let (mut attributes, mut required_group_size) = (BTreeMap::new(), None);
        let start = self.at;
        while self.at.peek().text != "{" {
            if self.at.eat("!reqd_work_group_size") {
                required_group_size =
                    self.metadata_numbers()?.try_into().ok().map(|sizes: [_; 3]| sizes.map(|n| n as u32));
            } else {
                self.function_attribute(&mut attributes)?;
            }
        }
        attributes.extend(self.attributes_since(start)?);
        attributes.extend(is_variadic.then(|| ("...".to_owned(), String::new())));
        let body = self.attempt(Parser::body)?;
        if body.is_err() {
            self.at.skip()?;
        }
        let (span, convention) = (define.offset..self.at.peek().offset, convention.unwrap_or(CallingConvention::C));
        Ok(Function { name, span, convention, result, parameters, attributes, required_group_size, body })
    }

    /// `None` for `...`.
    fn parameter(&mut self) -> Result<Option<Parameter>> {
        if self.at.eat("...") {
            return Ok(None);
        }
        let (ty, (facts, attributes)) = (self.value_type()?, self.facts_and_attributes()?);
        let token = self.at.peek();
        let name = self.names.name_or_number(token.text.starts_with('%').then(|| self.at.next().name()));
        self.names.define(name.clone(), &ty, None, token)?;
        Ok(Some(Parameter { name: name.into_owned(), ty, facts, attributes }))
    }
}
