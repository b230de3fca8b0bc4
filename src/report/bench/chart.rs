//! A benchmark as a chart. Rates differ by factors of thousands, so each is a dot on a logarithmic axis.

use std::io;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{SECTIONS, by_work, contender_label, heading, rate, work_label};
use crate::jobs::bench::{BenchSummary, Measurement};
use crate::report::output::{COLORS, printable};

const WIDTH: u32 = 960;
const LINE: i32 = 20;
const MARGIN: i32 = 20;
const NAMES_AT: i32 = 135;
const AXIS_AT: i32 = 340;
const AXIS_LENGTH: f64 = 470.0;
const GRID: RGBColor = RGBColor(215, 215, 215);

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), DrawingAreaErrorKind<io::Error>>;

/// The powers of ten that a section's axis runs between.
#[derive(Clone, Copy)]
struct Axis(i32, i32);

/// A line of the chart, from the top.
enum Line<'a> {
    Title(String),
    Note(String),
    Rate { measurement: &'a Measurement, is_first_of_work: bool, axis: Axis, color: RGBColor },
    Gap(Option<Axis>),
    Ticks(Axis),
}

/// It brings its own white ground, so that it reads on a dark page too.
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
        // A peer's device is its command, which is of no use to a reader.
        let device = Some(contender.on.device.clone()).filter(|_| !contender.is_peer());
        let parts = [device, contender.driver.clone(), contender.is_peer().then(|| contender.threads_in_words())];
        lines.push(Line::Note(format!(
            "{}: {}",
            contender.label(),
            Vec::from_iter(parts.into_iter().flatten()).join(", ")
        )));
    }
    lines.push(Line::Note(
        "Dots are medians; the lines through them run from the slowest run to the fastest.".to_owned(),
    ));
    for (merged, title) in SECTIONS {
        let groups = by_work(summary, merged);
        let powers = groups.iter().flatten().filter_map(|one| rates(one)).flatten().map(f64::log10);
        let (Some(least), Some(most)) = (powers.clone().reduce(f64::min), powers.reduce(f64::max)) else { continue };
        let axis = Axis(least.floor() as i32, most.floor() as i32 + 1);
        lines.extend([Line::Gap(None), Line::Title(title.to_owned())]);
        for group in &groups {
            for (place, &measurement) in group.iter().enumerate() {
                let contender = summary.contenders.iter().position(|it| it.name == measurement.contender);
                let color = COLORS[contender.unwrap_or(0) % COLORS.len()];
                lines.push(Line::Rate { measurement, is_first_of_work: place == 0, axis, color });
            }
            lines.push(Line::Gap(Some(axis)));
        }
        lines.push(Line::Ticks(axis));
    }
    lines
}

/// Of the slowest, the median and the fastest run.
fn rates(measurement: &Measurement) -> Option<[f64; 3]> {
    let timing = measurement.timing.as_ref()?;
    Some([timing.max_seconds, timing.median_seconds, timing.min_seconds].map(|time| measurement.nodes.0 as f64 / time))
}

impl Axis {
    fn place(self, power: f64) -> i32 {
        AXIS_AT + ((power - f64::from(self.0)) / f64::from(self.1 - self.0) * AXIS_LENGTH) as i32
    }

    fn ticks(self) -> impl Iterator<Item = (i32, i32)> {
        (self.0..=self.1).map(move |power| (power, self.place(power.into())))
    }

    fn draw_grid(self, area: &Area, y: i32) -> Drawn {
        self.ticks().try_for_each(|(_, x)| area.draw(&PathElement::new([(x, y), (x, y + LINE)], GRID)))
    }
}

fn draw(area: &Area, line: &Line, y: i32) -> Drawn {
    let font = |style: FontStyle| TextStyle::from(("sans-serif", 16, style).into_font());
    let write = |text: &str, x: i32, style: FontStyle| area.draw(&Text::new(printable(text), (x, y + 4), font(style)));
    match *line {
        Line::Title(ref text) => write(text, MARGIN, FontStyle::Bold),
        Line::Note(ref text) => write(text, MARGIN, FontStyle::Normal),
        Line::Gap(axis) => axis.map_or(Ok(()), |axis| axis.draw_grid(area, y)),
        Line::Ticks(axis) => {
            write("nodes a second, logarithmic", NAMES_AT, FontStyle::Italic)?;
            area.draw(&PathElement::new([(AXIS_AT, y), (axis.place(axis.1.into()), y)], BLACK))?;
            let centred = font(FontStyle::Normal).pos(Pos::new(HPos::Center, VPos::Top));
            axis.ticks().try_for_each(|(power, x)| {
                let prefix = ["", "k", "M", "G", "T", "P", "E"].get(power as usize / 3).unwrap_or(&"");
                area.draw(&Text::new(
                    format!("{} {prefix}", 10u32.pow(power.rem_euclid(3) as u32)),
                    (x, y + 5),
                    centred.clone(),
                ))
            })
        }
        Line::Rate { measurement, is_first_of_work, axis, color } => {
            axis.draw_grid(area, y)?;
            if is_first_of_work {
                write(&work_label(measurement), MARGIN, FontStyle::Normal)?;
            }
            write(&contender_label(measurement), NAMES_AT, FontStyle::Normal)?;
            let Some((rates, label)) = rates(measurement).zip(rate(measurement)) else {
                return write("failed", AXIS_AT + 6, FontStyle::Italic);
            };
            let ([slowest, median, fastest], middle) = (rates.map(|rate| axis.place(rate.log10())), y + LINE / 2);
            area.draw(&PathElement::new([(slowest, middle), (fastest, middle)], color.stroke_width(2)))?;
            area.draw(&Circle::new((median, middle), 5, color.filled()))?;
            write(&format!("{label} nodes/s"), axis.place(axis.1.into()) + 16, FontStyle::Normal)
        }
    }
}
