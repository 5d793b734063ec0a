//! Runs passes through the library, as another program would: `cargo run --example embed -- FILE FLAGS...`.
//!
//! `cargo xtask bench library` times it.

use std::env;
use std::error::Error;
use std::io::{self, BufWriter, Write};

use optsim::{Command, Session};

fn main() -> Result<(), Box<dyn Error>> {
    let command = Command::parse(env::args_os().skip(1))?;
    let wanted = command.options.remarks.clone();
    let (mut stderr, mut line) = (BufWriter::new(io::stderr()), Vec::new());
    let outcome = Session::new().stream(command.source()?.parse()?, &command.options, move |remark| {
        if wanted.prints(remark) {
            line.clear();
            remark.write_text(&mut line);
            _ = stderr.write_all(&line);
        }
    })?;
    Ok(outcome.write_ir(&mut io::stdout())?)
}
