//! The chart of the bulk workloads: persist as a share of the best peer.

use std::path::Path;

use anyhow::Result;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::bulk::{Contender, Measured, Threads};
use crate::race::Lap;

const SERIES: [(Threads, RGBColor); 2] =
    [(Threads::Default, RGBColor(31, 96, 168)), (Threads::One, RGBColor(158, 194, 230))];

type Figure = fn(Lap) -> u128;
const PANELS: [(&str, Figure); 3] = [
    ("time to save", |lap| lap.save.as_nanos()),
    ("time to load", |lap| lap.load.as_nanos()),
    ("size", |lap| lap.bytes.into()),
];

pub fn draw(measured: &[Measured], file: &Path) -> Result<()> {
    let root = SVGBackend::new(file, (900, 110 + 40 * measured.len() as u32)).into_drawing_area();
    root.fill(&WHITE)?;
    let title = "persist, in percent of the best peer with zstd (dark: default; light: one thread)";
    let panels = root.titled(title, ("sans-serif", 20))?.split_evenly((1, PANELS.len()));
    let rows = measured.len() as f64;
    for (panel, (caption, figure)) in panels.iter().zip(PANELS) {
        let share = |workload: &Measured, threads| {
            let best = Measured::best_peer(&workload.usual, |_| true, figure);
            100.0 * figure(workload.usual.of(Contender::List(threads))) as f64 / best as f64
        };
        let shares = measured
            .iter()
            .flat_map(|workload| SERIES.map(|(threads, _)| share(workload, threads)));
        let mut chart = ChartBuilder::on(panel)
            .caption(caption, ("sans-serif", 17))
            .margin(10)
            .x_label_area_size(24)
            .y_label_area_size(70)
            .build_cartesian_2d(0.0..shares.fold(100.0, f64::max) + 25.0, rows..0.0)?;
        chart
            .configure_mesh()
            .disable_mesh()
            .y_labels(0)
            .x_labels(4)
            .x_label_formatter(&|x| format!("{x}"))
            .draw()?;
        let (area, font) = (chart.plotting_area(), TextStyle::from(("sans-serif", 14)));
        area.draw(&PathElement::new([(100.0, 0.0), (100.0, rows)], BLACK.mix(0.3)))?;
        for (row, workload) in (0..).map(f64::from).zip(measured) {
            let (x, y) = area.map_coordinate(&(0.0, row + 0.5));
            root.draw_text(
                workload.name,
                &font.pos(Pos::new(HPos::Right, VPos::Center)),
                (x - 6, y),
            )?;
            for (top, (threads, colour)) in [row + 0.12, row + 0.5].into_iter().zip(SERIES) {
                let share = share(workload, threads);
                area.draw(&Rectangle::new([(0.0, top), (share, top + 0.38)], colour.filled()))?;
                let style = font.pos(Pos::new(HPos::Left, VPos::Center));
                area.draw(&Text::new(format!("{share:.0}"), (share + 2.0, top + 0.19), style))?;
            }
        }
    }
    Ok(root.present()?)
}
