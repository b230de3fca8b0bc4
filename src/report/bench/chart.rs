//! A benchmark as a bar chart.

use std::io;

use plotters::coord::Shift;
use plotters::prelude::*;

use super::{SECTIONS, by_work, contender_label, heading, rate, work_label};
use crate::jobs::bench::{BenchSummary, Measurement};
use crate::report::output::{COLORS, printable};

const WIDTH: u32 = 900;
const LINE: i32 = 20;
const MARGIN: i32 = 16;
const NAMES_AT: i32 = 130;
const BARS_AT: i32 = 310;
const LONGEST_BAR: f64 = 440.0;

type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;

/// A line of the chart, from the top.
enum Line<'a> {
    Title(String),
    Note(String),
    /// `top` is the rate of the longest bar in its section.
    Bar {
        measurement: &'a Measurement,
        is_first_of_work: bool,
        top: f64,
        color: RGBColor,
    },
    Gap,
}

/// Raw and merged rates have a scale each, both from zero.
pub fn svg(summary: &BenchSummary) -> io::Result<String> {
    let (lines, mut text) = (lines(summary), String::new());
    let height = lines.len() as i32 * LINE + 2 * MARGIN;
    let area = SVGBackend::with_string(&mut text, (WIDTH, height as u32)).into_drawing_area();
    let drawn = area.fill(&WHITE).and_then(|()| {
        (0..).zip(&lines).try_for_each(|(index, line)| draw(&area, line, MARGIN + index * LINE))?;
        area.present()
    });
    drop(area);
    drawn.map(|()| text).map_err(io::Error::other)
}

fn lines(summary: &BenchSummary) -> Vec<Line<'_>> {
    let mut lines = vec![Line::Title(heading(summary))];
    for contender in &summary.contenders {
        let driver = contender.driver.as_ref().map(|driver| format!(" ({driver})")).unwrap_or_default();
        lines.push(Line::Note(format!("{}: {}{driver}", contender.name, contender.on)));
    }
    lines.push(Line::Note("Bars are medians; the thin lines run from the slowest run to the fastest.".to_owned()));
    for (merged, title) in SECTIONS {
        let groups = by_work(summary, merged);
        let top = groups.iter().flatten().filter_map(|one| rates(one)).map(|[.., best]| best).fold(0.0, f64::max);
        for (index, group) in groups.iter().enumerate() {
            lines.push(Line::Gap);
            lines.extend((index == 0).then(|| Line::Title(title.to_owned())));
            for (place, &measurement) in group.iter().enumerate() {
                let contender = summary.contenders.iter().position(|it| it.name == measurement.contender);
                let color = COLORS[contender.unwrap_or(0) % COLORS.len()];
                lines.push(Line::Bar { measurement, is_first_of_work: place == 0, top, color });
            }
        }
    }
    lines
}

/// Of the slowest, the median and the fastest run.
fn rates(measurement: &Measurement) -> Option<[f64; 3]> {
    let timing = measurement.timing.as_ref()?;
    Some([timing.max_seconds, timing.median_seconds, timing.min_seconds].map(|time| measurement.nodes.0 as f64 / time))
}

fn draw(area: &DrawingArea<SVGBackend, Shift>, line: &Line, y: i32) -> Drawn {
    let write = |text: &str, x: i32, style: FontStyle| {
        area.draw(&Text::new(printable(text), (x, y + 3), ("sans-serif", 15, style).into_font()))
    };
    match *line {
        Line::Title(ref text) => write(text, MARGIN, FontStyle::Bold),
        Line::Note(ref text) => write(text, MARGIN, FontStyle::Normal),
        Line::Gap => Ok(()),
        Line::Bar { measurement, is_first_of_work, top, color } => {
            if is_first_of_work {
                write(&work_label(measurement), MARGIN, FontStyle::Normal)?;
            }
            write(&contender_label(measurement), NAMES_AT, FontStyle::Normal)?;
            let Some((rates, label)) = rates(measurement).zip(rate(measurement)) else {
                return write("failed", BARS_AT, FontStyle::Italic);
            };
            let [slowest, median, fastest] = rates.map(|rate| BARS_AT + (rate / top * LONGEST_BAR).ceil() as i32);
            area.draw(&Rectangle::new([(BARS_AT, y + 2), (median, y + LINE - 2)], color.filled()))?;
            area.draw(&PathElement::new([(slowest, y + LINE / 2), (fastest, y + LINE / 2)], BLACK))?;
            write(&format!("{label} nodes/s"), fastest + 6, FontStyle::Normal)
        }
    }
}
