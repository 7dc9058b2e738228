//! What an instruction does, where its [`Opcode`](crate::opcode::Opcode) leaves that to its modifiers or its target.

mod matrix;
mod memory;
mod registers;
mod verbatim;
