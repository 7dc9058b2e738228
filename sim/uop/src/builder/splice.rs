//! Copying one graph into another.

use std::ops::Index;

use crate::{Builder, Graph, Id, MAX_ARGS, Node};

/// The node that each copied node has become.
pub struct Copies(Vec<Id>);

impl Index<Id> for Copies {
    type Output = Id;

    fn index(&self, original: Id) -> &Id {
        &self.0[original.index()]
    }
}

impl Builder {
    /// Copies a graph. `replace` gets each node with its copied operands, and may give what is to take its place.
    pub fn splice(&self, graph: &Graph, mut replace: impl FnMut(&Node, &[Id]) -> Option<Id>) -> Copies {
        self.splice_part(graph, graph.nodes().map(|(id, _)| id), |id, args| replace(&graph[id], args))
    }

    /// The same for some of its nodes, in rising order. A node whose operands are not among them must be replaced.
    pub fn splice_part(
        &self,
        graph: &Graph,
        part: impl IntoIterator<Item = Id>,
        mut replace: impl FnMut(Id, &[Id]) -> Option<Id>,
    ) -> Copies {
        let mut copies = Copies(vec![Id::default(); graph.len()]);
        for id in part {
            let (node, mut args) = (&graph[id], [Id::default(); MAX_ARGS]);
            let args = &mut args[..node.args().len()];
            args.iter_mut().zip(node.args()).for_each(|(arg, &original)| *arg = copies[original]);
            copies.0[id.index()] = replace(id, args).unwrap_or_else(|| self.add(node.op, args));
        }
        copies
    }
}
