//! A sweep as a picture: calls against size, with a line along the Pareto front.

use svg::Document;
use svg::node::element::{Circle, Line, Polyline, Rectangle, Text, Title};

use super::{Report, Row};
use crate::harmless;

const WIDTH: f64 = 760.0;
const HEIGHT: f64 = 460.0;
const LEFT: f64 = 96.0;
const RIGHT: f64 = WIDTH - 40.0;
const TOP: f64 = 44.0;
const BOTTOM: f64 = HEIGHT - 56.0;

const FRONT: &str = "#0b62d6";
const BEATEN: &str = "#9aa3ad";
const GRID: &str = "#e4e7eb";

/// From values to one coordinate. Its ends are round numbers.
struct Scale {
    ticks: Vec<f64>,
    from: f64,
    to: f64,
}

impl Scale {
    fn new(values: impl Iterator<Item = f64>, from: f64, to: f64) -> Self {
        let (least, most) = values.fold((f64::MAX, 0f64), |(least, most), value| (least.min(value), most.max(value)));
        let rough = ((most - least) / 6.0).max(most / 1e9).max(1.0);
        let magnitude = 10f64.powf(rough.log10().floor());
        let step = magnitude * [1.0, 2.0, 5.0].into_iter().find(|round| magnitude * round >= rough).unwrap_or(10.0);
        let (first, last) = ((least.min(most) / step).floor() as u64, (most / step).floor() as u64 + 1);
        Self { ticks: (first..=last).map(|index| index as f64 * step).collect(), from, to }
    }

    fn place(&self, value: f64) -> f64 {
        let (first, last) = (self.ticks[0], self.ticks[self.ticks.len() - 1]);
        (self.from + (value - first) / (last - first) * (self.to - self.from)).round()
    }
}

fn text(x: f64, y: f64, anchor: &str, words: impl Into<String>) -> Text {
    Text::new(harmless(words)).set("x", x).set("y", y).set("text-anchor", anchor)
}

fn grid_line(x: [f64; 2], y: [f64; 2]) -> Line {
    Line::new().set("x1", x[0]).set("x2", x[1]).set("y1", y[0]).set("y2", y[1]).set("stroke", GRID)
}

impl Report {
    /// The plot. Each point's settings show when the pointer rests on it.
    pub fn to_svg(&self) -> String {
        let across = Scale::new(self.rows.iter().map(|row| row.size() as f64), LEFT, RIGHT);
        let up = Scale::new(self.rows.iter().map(|row| row.totals.executed_calls), BOTTOM, TOP);
        let point = |row: &Row| (across.place(row.size() as f64), up.place(row.totals.executed_calls));

        let mut plot =
            Document::new().set("viewBox", (0, 0, WIDTH, HEIGHT)).set("font-family", "sans-serif").set("font-size", 12);
        plot = plot.add(Rectangle::new().set("width", WIDTH).set("height", HEIGHT).set("fill", "white"));
        for (tick, x) in across.ticks.iter().map(|tick| (tick, across.place(*tick))) {
            plot = plot.add(grid_line([x, x], [TOP, BOTTOM])).add(text(x, BOTTOM + 18.0, "middle", tick.to_string()));
        }
        for (tick, y) in up.ticks.iter().map(|tick| (tick, up.place(*tick))) {
            plot = plot.add(grid_line([LEFT, RIGHT], [y, y])).add(text(LEFT - 8.0, y + 4.0, "end", tick.to_string()));
        }
        if let Some(first) = self.rows.first() {
            let size = if first.text_bytes.is_some() { ".text bytes" } else { "estimated size" };
            let names: Vec<_> = first.settings.keys().map(String::as_str).collect();
            plot = plot.add(text(RIGHT, HEIGHT - 14.0, "end", size)).add(text(
                8.0,
                TOP - 20.0,
                "start",
                first.totals.calls_heading(),
            ));
            plot = plot.add(
                text(RIGHT, TOP - 20.0, "end", format!("Pareto front, labelled by {}", names.join(", ")))
                    .set("fill", FRONT),
            );
        }

        let mut front: Vec<&Row> = self.rows.iter().filter(|row| row.pareto).collect();
        front.sort_by_key(|row| row.size());
        let line: Vec<_> = front.iter().map(|row| point(row)).map(|(x, y)| format!("{x},{y}")).collect();
        plot = plot.add(Polyline::new().set("points", line.join(" ")).set("fill", "none").set("stroke", FRONT));
        for row in self.rows.iter().filter(|row| !row.pareto).chain(front.iter().copied()) {
            let ((x, y), color) = (point(row), if row.pareto { FRONT } else { BEATEN });
            plot = plot.add(
                Circle::new()
                    .set("cx", x)
                    .set("cy", y)
                    .set("r", 4)
                    .set("fill", color)
                    .add(Title::new(harmless(row.label()))),
            );
        }

        // A label is left out where it would run into the one before.
        let mut taken = (f64::MIN, f64::MIN);
        for row in front {
            let ((x, y), values) =
                (point(row), row.settings.values().map(crate::show::csv::spell).collect::<Vec<_>>().join(", "));
            if x > taken.0 || y > taken.1 {
                let width = 7.0 * values.chars().count() as f64;
                let x = (x + 6.0).min(WIDTH - width);
                taken = (x + width, y + 14.0);
                plot = plot.add(text(x, y - 7.0, "start", values).set("fill", FRONT));
            }
        }
        plot.to_string() + "\n"
    }
}
