//! What a terminal adds to an answer: its width, colour, and a bar for long work.

use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use optsim_lab::Look;
use terminal_size::terminal_size_of;

use crate::command::STANDARD_STREAM;

/// Work that is over sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);

/// How to lay out text that goes to `output`.
pub(super) fn look(output: &Path) -> Look {
    if output != STANDARD_STREAM || !io::stdout().is_terminal() {
        return Look::default();
    }
    let width = terminal_size_of(io::stdout()).map_or(Look::default().width, |(width, _)| width.0.into());
    Look { width, color: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()) }
}

/// A bar on standard error, which shows only on a terminal, and the function that moves it.
pub(super) fn progress() -> (ProgressBar, impl Fn(usize, usize) + Send + Sync + 'static) {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} runs, {eta} left").expect("the template is valid");
    let bar = ProgressBar::no_length().with_style(style);
    (bar.clone(), move |done, planned| {
        if bar.elapsed() > PATIENCE {
            bar.set_length(planned as u64);
            bar.set_position(done as u64);
        }
    })
}
