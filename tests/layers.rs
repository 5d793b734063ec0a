//! The crates depend on one another as the table in `docs/architecture.md` says.

use std::fs;

use optsim_tests::workspace_root;

#[test]
fn each_crate_depends_only_on_those_above_it_and_no_pass_on_another() {
    let read = |path: &str| fs::read_to_string(workspace_root().join(path)).unwrap();
    let page = read("docs/architecture.md");
    let rows = page.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("` | "));
    let crates: Vec<_> = rows.filter(|(folder, _)| folder.starts_with("crates/") || *folder == "grammar").collect();
    assert_eq!(crates.len(), workspace_root().join("crates").read_dir().unwrap().count() + 1);

    for (index, (folder, job)) in crates.iter().enumerate() {
        let manifest = read(&format!("{folder}/Cargo.toml"));
        let needed = manifest.lines().skip_while(|line| *line != "[dependencies]").take_while(|line| !line.is_empty());
        for name in needed.filter_map(|line| line.strip_prefix("optsim-")?.split(['.', ' ']).next()) {
            let above = crates[..index].iter().find(|(above, _)| above.trim_start_matches("crates/") == name);
            let (_, other_job) = above.unwrap_or_else(|| panic!("{folder} depends on {name}, which is not above it"));
            assert!(!(job.starts_with("Pass:") && other_job.starts_with("Pass:")), "{folder} depends on {name}");
        }
    }
}
