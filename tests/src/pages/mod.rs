//! The pages of the manual, and the ways in which they are held to the program. `docs/fixtures.md` describes them.
//!
//! `cargo test` runs the commands that need only optsim, and `cargo xtask docs` those that need other tools.

mod transcript;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub use self::transcript::Sandbox;
use crate::{files_ending, workspace_root};

/// A Markdown file.
#[derive(Clone, Debug)]
pub struct Page {
    /// Its path from the root of the workspace.
    pub path: PathBuf,
    /// What it says, or should say.
    pub text: String,
}

/// A block of code.
#[derive(Debug)]
pub struct Block<'a> {
    /// What follows the opening fence, such as `console`. It is empty for an indented block.
    pub label: String,
    /// What stands between the fences.
    pub text: &'a str,
    range: Range<usize>,
}

impl Page {
    /// The README, the changelog and all of `docs/`.
    pub fn all() -> io::Result<Vec<Self>> {
        let docs = files_ending(&workspace_root().join("docs"), ".md")?;
        let docs = docs.iter().filter_map(|path| path.strip_prefix(workspace_root()).ok());
        ["README.md", "CHANGELOG.md"].map(Path::new).into_iter().chain(docs).map(Self::read).collect()
    }

    /// Reads the page at `path`, which starts from the root of the workspace.
    pub fn read(path: &Path) -> io::Result<Self> {
        Ok(Self { path: path.into(), text: fs::read_to_string(workspace_root().join(path))?.replace("\r\n", "\n") })
    }

    /// Fails, with the difference, unless the file says what `self` does. `INSTA_UPDATE=always` rewrites it instead.
    pub fn assert_saved(&self) -> io::Result<()> {
        let saved = Self::read(&self.path)?.text;
        if saved == self.text {
            Ok(())
        } else if env::var("INSTA_UPDATE").is_ok_and(|mode| mode == "always") {
            fs::write(workspace_root().join(&self.path), &self.text)
        } else {
            let mut message =
                format!("{} is stale; to accept this, run again with INSTA_UPDATE=always", self.path.display());
            let (saved, current) = (saved.into(), self.text.as_str().into());
            snapbox::report::write_diff(&mut message, &saved, &current, None, None, snapbox::report::Palette::plain())
                .map_err(io::Error::other)?;
            Err(io::Error::other(message))
        }
    }

    /// Its blocks of code, in order.
    pub fn blocks(&self) -> Vec<Block<'_>> {
        let blocks = self.events().into_offset_iter().filter_map(|(event, whole)| {
            let Event::Start(Tag::CodeBlock(kind)) = event else { return None };
            let label = if let CodeBlockKind::Fenced(label) = kind { label.into_string() } else { String::new() };
            let inside = |newline: Option<usize>| newline.map_or(whole.end, |offset| whole.start + offset + 1);
            let range = inside(self.text[whole.clone()].find('\n'))..inside(self.text[whole.clone()].rfind('\n'));
            Some(Block { label, text: &self.text[range.clone()], range })
        });
        blocks.collect()
    }

    /// Runs the commands of the blocks with this label, in order, and puts what they print in the page.
    pub fn run(&mut self, label: &str, sandbox: &Sandbox) -> io::Result<()> {
        let blocks = self.blocks().into_iter().filter(|block| block.label == label);
        let results = blocks.map(|block| Ok((block.range, sandbox.replay(block.text)?)));
        for (range, text) in results.collect::<io::Result<Vec<_>>>()?.into_iter().rev() {
            self.text.replace_range(range, &text);
        }
        Ok(())
    }

    /// Where its links and images point.
    pub fn links(&self) -> Vec<String> {
        let links = self.events().filter_map(|event| match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url.into_string()),
            _ => None,
        });
        links.collect()
    }

    /// The names by which a link can point to its headings.
    pub fn anchors(&self) -> Vec<String> {
        let (mut anchors, mut heading) = (Vec::new(), String::new());
        for event in self.events() {
            match event {
                Event::Start(Tag::Heading { .. }) => heading.clear(),
                Event::Text(text) | Event::Code(text) => heading += &text.to_lowercase().replace(' ', "-"),
                Event::End(TagEnd::Heading(_)) => {
                    anchors.push(heading.chars().filter(|&c| c.is_alphanumeric() || c == '-' || c == '_').collect());
                }
                _ => {}
            }
        }
        anchors
    }

    fn events(&self) -> Parser<'_> {
        Parser::new_ext(&self.text, Options::ENABLE_TABLES)
    }
}
