//! Keeping attributes and metadata as they are written, so that none is lost that has no meaning for us.

use super::tokens::{Cursor, Token};
use super::{Parser, Result};
use crate::{Attributes, Facts};

/// Their nodes are large or cyclic, so only their names are kept.
const GRAPHS: [&str; 8] =
    ["!dbg", "!tbaa", "!tbaa.struct", "!noalias", "!alias.scope", "!llvm.loop", "!DIAssignID", "!llvm.access.group"];

impl<'t> Parser<'t> {
    pub(super) fn facts_and_attributes(&mut self) -> Result<(Facts, Attributes)> {
        let (start, mut facts) = (self.at, Facts::default());
        self.facts(&mut facts)?;
        Ok((facts, self.attributes_since(start)?))
    }

    /// Those among the tokens from `start` to here, which are known to be well formed.
    pub(super) fn attributes_since(&mut self, mut start: Cursor<'t>) -> Result<Attributes> {
        let mut attributes = Attributes::new();
        while start.rest.len() > self.at.rest.len() {
            self.attribute(&mut start, &mut attributes)?;
        }
        Ok(attributes)
    }

    fn attribute(&mut self, at: &mut Cursor<'t>, attributes: &mut Attributes) -> Result<()> {
        let token = at.next();
        let (name, value) = match token.text {
            group if group.starts_with('#') && self.definitions.contains_key(group) => {
                return self.follow(token, |parser| {
                    let mut inner = parser.at;
                    parser.at.skip()?;
                    while inner.rest.len() > parser.at.rest.len() {
                        parser.attribute(&mut inner, attributes)?;
                    }
                    Ok(())
                });
            }
            kind if kind.starts_with('!') && at.peek().text.starts_with('!') => {
                let node = at.next();
                let value = match self.definitions.get(node.text).copied() {
                    _ if kind == "!llvm.loop" && node.text != "!" => self.progress_of_loop(node)?.to_owned(),
                    _ if node.text == "!" || at.peek().text == "(" => contents(at)?,
                    Some(mut definition) if !GRAPHS.contains(&kind) && definition.peek().text == "!" => {
                        definition.next();
                        let contents = contents(&mut definition)?;
                        self.expand(node, contents.len() / 8)?;
                        contents
                    }
                    _ => String::new(),
                };
                (kind, value)
            }
            text if !token.is_keyword() && !text.starts_with('"') => return Ok(()),
            _ if at.eat("=") => (token.name(), at.next().name().to_owned()),
            _ if at.peek().text == "(" => (token.name(), contents(at)?),
            "align" => ("align", at.next().text.to_owned()),
            _ => (token.name(), String::new()),
        };
        attributes.insert(name.to_owned(), value);
        Ok(())
    }

    /// `mustprogress` if a loop's node has that property, or else nothing.
    fn progress_of_loop(&mut self, node: Token) -> Result<&'static str> {
        let fields = |name: &str| {
            let tokens = self.definitions.get(name).map_or(&[][..], |it| it.rest);
            tokens.iter().map(|it| it.text).take_while(|&it| it != "}" && it != "=")
        };
        let says = |name| fields(name).take(4).any(|it| it == "!\"llvm.loop.mustprogress\"");
        let (must_progress, length) = (fields(node.text).any(says), fields(node.text).count());
        self.expand(node, length)?;
        Ok(if must_progress { "mustprogress" } else { "" })
    }
}

/// Steps over brackets, and gives what is between them.
fn contents(at: &mut Cursor) -> Result<String> {
    let tokens = at.rest;
    at.skip()?;
    let inner = tokens.get(1..(tokens.len() - at.rest.len()).saturating_sub(1)).unwrap_or_default();
    Ok(inner.iter().map(|token| token.text).collect())
}
