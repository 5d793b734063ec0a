//! Runs passes through the library, as another program would: `cargo run --example embed -- FILE FLAGS...`.
//!
//! `cargo xtask bench library` times it.

use std::error::Error;
use std::io::{self, Write};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    let mut args = env::args_os().skip(1);
    let file = args.next().ok_or("usage: embed FILE FLAGS...")?;
    let outcome = optsim::run(fs::read(file)?, args)?;
    io::stderr().write_all(outcome.remarks_text().as_bytes())?;
    io::stdout().write_all(outcome.ir().as_bytes())?;
    Ok(())
}
