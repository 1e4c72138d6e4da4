//! A summary for the terminal.

use std::cmp::Reverse;

use indicatif::{DecimalBytes, HumanCount};

use super::summary::Summary;
use crate::Result;
use crate::cli::console::{ACCENT, Console, HEADING, counted};
use crate::error::Printable;

const BAR_CELLS: u64 = 20;
const BRIEF_ROWS: usize = 12;

struct Row {
    bytes: u64,
    name: String,
    remark: String,
}

pub(super) fn print(console: &mut Console, summary: &Summary, all: bool) -> Result<()> {
    facts(console, summary)?;
    let most = if all { usize::MAX } else { BRIEF_ROWS };
    let mut bars = |title, most, rows| bars(console, title, rows, summary.live_bytes, most);
    bars("Sections", usize::MAX, sections(summary))?;
    let types = summary.types.iter();
    let types =
        types.map(|own| Row { bytes: own.bytes, name: own.name.clone(), remark: String::new() });
    bars("Types", most, types.collect())?;
    bars("Fields", most, fields(summary))?;
    bars("Chunks", most, chunks(summary))?;

    if !summary.layouts.is_empty() {
        console.line(format_args!("\n{}", console.paint(HEADING, "Layouts")))?;
    }
    // Those of persist's own bookkeeping are the same in every save.
    for layout in summary.layouts.iter().filter(|own| all || !own.name.starts_with("persist.")) {
        console.line(format_args!("  {} v{}", Printable(&layout.name), layout.version))?;
        for (slot, member) in &layout.members {
            console.line(format_args!("    {slot:>3}  {}", Printable(member)))?;
        }
    }
    Ok(())
}

fn facts(console: &mut Console, summary: &Summary) -> Result<()> {
    let mut size = DecimalBytes(summary.bytes).to_string();
    if summary.live_bytes < summary.bytes {
        size += &format!(", of which the newest save needs {}", DecimalBytes(summary.live_bytes));
    }
    let mut facts = vec![("size", size)];
    if let Some(game) = &summary.game {
        facts.push(("game", game.id.clone()));
        facts.push(("version", format!("{}, begun in {}", game.save_version, game.created_in)));
        facts.extend((!game.build.is_empty()).then(|| ("build", game.build.clone())));
        let entities = counted(summary.entities, "entity", "entities");
        facts.push((
            "holds",
            format!("{entities}, {}", counted(summary.chunks.len(), "chunk", "chunks")),
        ));
    }
    facts.extend(summary.header.clone().map(|header| ("header", header)));
    console.line(console.paint(HEADING, Printable(&summary.file)))?;
    facts
        .iter()
        .try_for_each(|(name, fact)| console.line(format_args!("  {name:<8} {}", Printable(fact))))
}

fn sections(summary: &Summary) -> Vec<Row> {
    let rows = summary.sections.iter().map(|section| {
        let types = Vec::from_iter(section.types.iter().map(String::as_str)).join(" and ");
        let mut remark = format!("{} of {types}", counted(section.values, "value", "values"));
        if section.chunks > 0 {
            remark += &format!(", in {}", counted(section.chunks, "chunk", "chunks"));
        }
        Row { bytes: section.bytes, name: section.name.clone(), remark }
    });
    let in_sections: u64 = summary.sections.iter().map(|section| section.bytes).sum();
    let (bytes, remark) =
        (summary.live_bytes.saturating_sub(in_sections), "layouts, index and checksums".into());
    rows.chain([Row { bytes, name: "(the rest)".into(), remark }]).collect()
}

fn fields(summary: &Summary) -> Vec<Row> {
    let rows = summary.sections.iter().flat_map(|section| {
        section.fields.iter().map(|field| {
            let dot = if field.path.is_empty() { "" } else { "." };
            let encodings = Vec::from_iter(field.encodings.iter().map(String::as_str)).join(", ");
            let remark = format!("from {}: {encodings}", DecimalBytes(field.decoded_bytes));
            Row { bytes: field.bytes, name: format!("{}{dot}{}", section.name, field.path), remark }
        })
    });
    rows.collect()
}

fn chunks(summary: &Summary) -> Vec<Row> {
    let rows = summary.chunks.iter().map(|chunk| {
        let entities = counted(chunk.entities, "entity", "entities");
        let remark = format!("version {}, {entities}", chunk.save_version);
        Row { bytes: chunk.bytes, name: chunk.key.clone(), remark }
    });
    rows.collect()
}

fn bars(
    console: &mut Console,
    title: &str,
    mut rows: Vec<Row>,
    total: u64,
    most: usize,
) -> Result<()> {
    const WIDEST_NAME: usize = 48;
    if rows.is_empty() {
        return Ok(());
    }
    rows.sort_by_key(|row| Reverse(row.bytes));
    let (shown, hidden) = rows.split_at(most.min(rows.len()));
    let width =
        shown.iter().map(|row| row.name.chars().count()).max().unwrap_or(0).min(WIDEST_NAME);
    console.line(format_args!("\n{}", console.paint(HEADING, title)))?;
    for Row { bytes, name, remark } in shown {
        let share = *bytes as f64 / total.max(1) as f64;
        let (bar, size) = (console.paint(ACCENT, bar(share)), DecimalBytes(*bytes).to_string());
        let words = format!("{name:<width$}  {remark}");
        let percent = 100.0 * share;
        console.line(format_args!(
            "  {size:>10} {percent:>5.1}% {bar} {}",
            Printable(words.trim_end())
        ))?;
    }
    match hidden.len() as u64 {
        0 => Ok(()),
        count => console.line(format_args!("  and {} more; --all lists them", HumanCount(count))),
    }
}

fn bar(share: f64) -> String {
    const EIGHTHS: [char; 9] = [' ', '▏', '▎', '▍', '▌', '▋', '▊', '▉', '█'];
    let eighths = (share * (8 * BAR_CELLS) as f64).ceil() as u64;
    (0..BAR_CELLS).map(|cell| EIGHTHS[eighths.saturating_sub(8 * cell).min(8) as usize]).collect()
}
