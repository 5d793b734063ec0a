//! `cargo xtask docs`: runs the commands of the manual that need LLVM, the corpus or another tool.

use std::path::PathBuf;

use anyhow::Result;
use optsim_tests::pages::{Page, Sandbox};

use crate::corpus;
use crate::tools::build_driver;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The corpus
    #[arg(long, value_name = "DIR", default_value_os_t = corpus::default_folder())]
    corpus: PathBuf,
    /// The binary to run [default: a release build of this workspace]
    #[arg(long, value_name = "FILE")]
    driver: Option<PathBuf>,
}

pub(crate) fn check(Args { corpus, driver }: Args) -> Result<()> {
    let driver = driver.map_or_else(build_driver, Ok)?;
    for mut page in Page::all()? {
        page.run("console tools", &Sandbox::with_tools(&driver, &corpus)?)?;
        page.assert_saved()?;
    }
    Ok(())
}
