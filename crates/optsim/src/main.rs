//! The `optsim` binary.

fn main() -> std::process::ExitCode {
    optsim::main(std::env::args_os().skip(1))
}
