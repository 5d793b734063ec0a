//! Generated docs are as fresh as what they are generated from.

use std::{env, fs, io};

use optsim_tests::workspace_root;

/// Holds a page to what `generate` makes of it.
fn check(page: &str, generate: impl FnOnce(&str) -> String) -> io::Result<()> {
    let path = workspace_root().join(page);
    let current = generate(&fs::read_to_string(&path)?);
    if env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
        fs::write(&path, &current)?;
    }
    let is_current = fs::read_to_string(path)?.lines().eq(current.lines());
    assert!(is_current, "{page} is stale: run `INSTA_UPDATE=always cargo test -p optsim-tests --test docs`");
    Ok(())
}

#[test]
fn the_flag_reference_is_current() -> io::Result<()> {
    check("docs/flags.md", |_| optsim::flag_reference())
}

#[test]
fn the_table_of_features_is_current() -> io::Result<()> {
    check("docs/policies.md", |page| {
        let written = page.split("-->").next().unwrap_or_default();
        let rows =
            optsim::Feature::all().into_iter().map(|feature| format!("| `{}` | {} |\n", feature.name, feature.meaning));
        format!("{written}-->\n\n| Variable | Meaning |\n|---|---|\n{}", rows.collect::<String>())
    })
}
