//! Making the copy fit the caller's frame: its [`stack`] slots and its [`calls`]. [`strict_float`] and [`retains`]
//! serve rare callers.

pub(super) mod calls;
mod retains;
mod stack;
mod strict_float;
