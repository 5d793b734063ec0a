//! Generated docs are as fresh as what they are generated from.

use std::{env, fs, io};

use optsim_tests::workspace_root;

#[test]
fn the_flag_reference_is_current() -> io::Result<()> {
    let (path, current) = (workspace_root().join("docs/flags.md"), optsim::flag_reference());
    if env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(&path, &current)?;
    }
    let is_current = fs::read_to_string(path)?.lines().eq(current.lines());
    assert!(is_current, "docs/flags.md is stale: run `INSTA_UPDATE=always cargo test -p optsim-tests --test docs`");
    Ok(())
}
