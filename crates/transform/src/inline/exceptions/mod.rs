//! Leading the copy's exceptions to the caller's handlers: [`unwind`], and for Windows also [`funclets`].

mod funclets;
mod unwind;
