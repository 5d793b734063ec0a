//! `cargo xtask package`: uses the packages as a registry's user would, away from the workspace.
//!
//! A file that a package lacks, or a feature that only the workspace turns on, fails here. Cargo's own check of each
//! package is skipped, since it would compile them all twice more.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use optsim_tests::{files_ending, workspace_root};
use tempfile::TempDir;

use crate::tools::{Run, target_folder};

const VERSION: &str = env!("CARGO_PKG_VERSION");

pub(crate) fn check() -> Result<()> {
    let scratch = TempDir::new()?;
    let folder = scratch.path();
    unpack(folder)?;
    check_binary(folder)?;
    check_library(folder)?;
    println!("the packages install, and serve a new crate");
    Ok(())
}

fn cargo(folder: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(folder).env("CARGO_TARGET_DIR", target_folder().join("unpacked"));
    cargo
}

/// Unpacks each package into `folder`, and has cargo take them there in place of the registry's.
fn unpack(folder: &Path) -> Result<()> {
    let mut package = cargo(workspace_root());
    package.args(["package", "--workspace", "--exclude=xtask", "--no-verify", "--allow-dirty", "--target-dir"]);
    package.arg(folder).succeed()?;
    let (suffix, mut config) = (format!("-{VERSION}.crate"), String::from("[patch.crates-io]\n"));
    for archive in files_ending(&folder.join("package"), &suffix)? {
        if archive.parent().is_some_and(|parent| parent.ends_with("package")) {
            Command::new("tar").current_dir(folder).arg("-xf").arg(&archive).succeed()?;
            let name = archive.file_name().unwrap_or_default().to_string_lossy().replace(&suffix, "");
            config += &format!("{name}.path = \"{name}-{VERSION}\"\n");
        }
    }
    fs::create_dir(folder.join(".cargo"))?;
    Ok(fs::write(folder.join(".cargo/config.toml"), config)?)
}

fn check_binary(folder: &Path) -> Result<()> {
    cargo(folder).args(["install", "--debug", "--root=.", &format!("--path=optsim-{VERSION}")]).succeed()?;
    fs::copy(workspace_root().join("fixtures/example/shop.ll"), folder.join("shop.ll"))?;
    let remarks = Command::new(folder.join("bin/optsim")).current_dir(folder).args(["remarks", "shop.ll"]).succeed()?;
    ensure!(remarks.contains("'total' inlined into 'serve'"), "the installed binary prints:\n{remarks}");
    Ok(())
}

fn check_library(folder: &Path) -> Result<()> {
    let user = folder.join("user");
    fs::create_dir_all(user.join("src"))?;
    let manifest = "[package]\nname = \"user\"\nedition = \"2024\"\n\n[dev-dependencies]\ninsta = \"1\"\n";
    fs::write(user.join("Cargo.toml"), format!("{manifest}optsim = \"{VERSION}\"\n"))?;
    fs::copy(workspace_root().join("tests/snapshot.rs"), user.join("src/lib.rs"))?;
    let printed = cargo(&user).args(["test", "--lib"]).succeed()?;
    ensure!(printed.contains(" 1 passed"), "the new crate's tests print:\n{printed}");
    Ok(())
}
