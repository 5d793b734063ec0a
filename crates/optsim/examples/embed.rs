//! Runs passes through the library, as another program would: `cargo run --example embed -- FILE FLAGS...`.
//!
//! `cargo xtask bench library` times it.

use std::env;
use std::error::Error;
use std::io::{self, Write};

use optsim::{Command, Session};

fn main() -> Result<(), Box<dyn Error>> {
    let command = Command::parse(env::args_os().skip(1))?;
    let outcome = Session::new().run(command.source()?.parse()?, &command.options)?;
    io::stderr().write_all(outcome.remarks_text().as_bytes())?;
    Ok(outcome.write_ir(&mut io::stdout())?)
}
