//! Solved records against time, with a line for each run.

use std::io;

use plotters::prelude::*;

use crate::jobs::compare::{CompareSummary, Standing};
use crate::report::output::{COLORS, printable};

const SIZE: (u32, u32) = (900, 520);
const LEGEND_LINE: u32 = 20;
/// The line is looked at this often across the plot, however many records there are.
const STEPS: u32 = 400;
/// Sooner than this, a time tells of the pipe and not of the search.
const EARLIEST: f64 = 1e-4;

pub fn svg(summary: &CompareSummary) -> io::Result<String> {
    let mut text = String::new();
    draw(summary, &mut text).map_err(io::Error::other)?;
    Ok(text)
}

fn draw(summary: &CompareSummary, text: &mut String) -> Result<(), DrawingAreaErrorKind<io::Error>> {
    let times = summary
        .standings
        .iter()
        .flat_map(|standing| &standing.solution_times)
        .map(|time| time.clamp(EARLIEST, 1e7).log10());
    let (first, last) = (times.clone().fold(0.0, f64::min).floor(), times.fold(EARLIEST.log10(), f64::max));
    let last = (last + 0.1).max(first + 1.0);
    let height = SIZE.1 + LEGEND_LINE * summary.runs as u32;
    let area = SVGBackend::with_string(text, (SIZE.0, height)).into_drawing_area();
    area.fill(&WHITE)?;
    let (plot, legend) = area.split_vertically(SIZE.1 - 10);
    let mut chart = ChartBuilder::on(&plot)
        .caption(format!("Solved against time, of {} records", summary.records), ("sans-serif", 20))
        .margin(16)
        .x_label_area_size(48)
        .y_label_area_size(70)
        .build_cartesian_2d(
            (10f64.powf(first)..10f64.powf(last)).log_scale(),
            0..summary.records + summary.records.div_ceil(50),
        )?;
    let time = |seconds: &f64| {
        if *seconds < 0.999 { format!("{} ms", (seconds * 1e4).round() / 10.0) } else { format!("{seconds:.0} s") }
    };
    let mut mesh = chart.configure_mesh();
    mesh.x_desc("Time to solution")
        .y_desc("Solved")
        .x_label_formatter(&time)
        .label_style(("sans-serif", 15))
        .light_line_style(TRANSPARENT)
        .draw()?;
    for (index, Standing { run, terms, solved, solution_times, .. }) in summary.standings.iter().enumerate() {
        let style = COLORS[index % COLORS.len()].stroke_width(2);
        let moments = (0..=STEPS).map(|step| 10f64.powf(first + (last - first) * f64::from(step) / f64::from(STEPS)));
        let line = moments.map(|moment| (moment, solution_times.partition_point(|&time| time <= moment)));
        chart.draw_series([PathElement::new(Vec::from_iter(line), style)])?;
        let y = (LEGEND_LINE * index as u32) as i32;
        let label = format!("{run}: {}, {}; {solved} solved", terms.player, terms.limits_in_words());
        legend.draw(&PathElement::new([(86, y + 7), (116, y + 7)], style))?;
        legend.draw(&Text::new(printable(&label), (124, y), ("sans-serif", 15).into_font()))?;
    }
    area.present()
}
