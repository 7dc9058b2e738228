//! Reading the graphs of alias metadata.

use std::sync::Arc;

use super::constant::integer;
use super::{Parser, Result};
use crate::alias::{Field, Node};

impl Parser<'_> {
    /// A node, in place or by its name. `None` for one that is not a tuple, or that is being read.
    pub(super) fn metadata_node(&mut self) -> Result<Option<Arc<Node>>> {
        self.at.eat("distinct");
        let token = self.at.starting_with('!', "metadata")?;
        if token.text == "!" {
            self.at.expect("{")?;
            let fields = self.nested(|parser| parser.list("}", Parser::metadata_field))?;
            return Ok(Some(Arc::new(Node { fields })));
        } else if self.at.peek().text == "(" {
            return self.at.skip().map(|()| None);
        }
        if !self.nodes.contains_key(token.text) {
            self.nodes.insert(token.text, None);
            let node = self.follow(token, Parser::metadata_node)?;
            self.nodes.insert(token.text, node);
        }
        Ok(self.nodes[token.text].clone())
    }

    fn metadata_field(&mut self) -> Result<Field> {
        let token = self.at.peek();
        if token.text.starts_with("!\"") {
            return Ok(Field::Text(self.at.next().name().to_owned()));
        } else if token.text.starts_with('!') {
            return Ok(self.metadata_node()?.map_or(Field::Other, Field::Node));
        }
        let mut last = token;
        while ![",", "}"].contains(&self.at.peek().text) {
            last = self.at.peek();
            self.at.skip()?;
        }
        Ok(integer(last).map_or(Field::Other, |number| Field::Number(number as u64)))
    }
}
