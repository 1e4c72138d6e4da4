//! The results, as Markdown.

use std::fmt;
use std::time::Duration;

#[derive(Default)]
pub struct Report {
    targets: Vec<Target>,
    tables: Vec<Table>,
}

/// What a ratio should be.
#[derive(Clone, Copy)]
pub enum Goal {
    AtLeast(f64),
    AtMost(f64),
}

struct Target {
    what: String,
    goal: Goal,
    ratio: f64,
    on_one_thread: Option<f64>,
}

pub struct Table {
    title: String,
    rows: Vec<Vec<String>>,
}

impl Report {
    pub fn target(
        &mut self,
        what: impl Into<String>,
        goal: Goal,
        ratio: f64,
        on_one_thread: Option<f64>,
    ) {
        self.targets.push(Target { what: what.into(), goal, ratio, on_one_thread });
    }

    /// Starts a table, to which the caller adds rows.
    pub fn table(
        &mut self,
        title: &str,
        header: impl IntoIterator<Item: Into<String>>,
    ) -> &mut Table {
        self.tables.push_mut(Table::new(title, header))
    }
}

impl Table {
    fn new(title: &str, header: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { title: title.to_owned(), rows: vec![header.into_iter().map(Into::into).collect()] }
    }

    pub fn row(&mut self, name: impl Into<String>, cells: impl IntoIterator<Item = String>) {
        self.rows.push(std::iter::once(name.into()).chain(cells).collect());
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut targets =
            Table::new("Targets", ["ratio", "target", "measured", "on one thread", "met"]);
        for Target { what, goal, ratio, on_one_thread } in &self.targets {
            let (goal, is_met) = match *goal {
                Goal::AtLeast(least) => (format!("≥ {least}"), *ratio >= least),
                Goal::AtMost(most) => (format!("≤ {most}"), *ratio <= most),
            };
            let alone = on_one_thread.map(|ratio| format!("{ratio:.2}")).unwrap_or_default();
            let verdict = if is_met { "yes" } else { "**no**" };
            targets.row(what, [goal, format!("{ratio:.2}"), alone, verdict.to_owned()]);
        }
        std::iter::once(&targets).chain(&self.tables).try_for_each(|table| table.fmt(f))
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "### {}\n", self.title)?;
        for (index, row) in self.rows.iter().enumerate() {
            writeln!(f, "| {} |", row.join(" | "))?;
            if index == 0 {
                writeln!(f, "|---|{}", "--:|".repeat(row.len() - 1))?;
            }
        }
        writeln!(f)
    }
}

/// A number to about three digits.
pub fn figure(number: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].iter().take_while(|&&limit| number < limit).count();
    format!("{number:.decimals$}")
}

pub fn milliseconds(time: Duration) -> String {
    figure(time.as_secs_f64() * 1e3)
}

pub fn kilobytes(bytes: u64) -> String {
    figure(bytes as f64 / 1e3)
}
