//! The first screen: Continue, New game, the saves and the ended runs.

use persist::saves::{Kind, Record};
use ratatui::Frame;
use ratatui::crossterm::event::KeyCode;
use ratatui::layout::{Constraint, Layout};
use ratatui::style::Style;
use ratatui::widgets::{Block, List, ListState};

use crate::session::{OLD_SAVES, Session};
use crate::state::Summary;

#[derive(Clone)]
pub enum Choice {
    Resume(Box<Record>),
    NewGame,
    OldSave(usize),
}

pub struct Menu {
    choices: Vec<(String, Choice)>,
    ended: Vec<String>,
    cursor: ListState,
}

impl Menu {
    pub fn of(session: &Session) -> anyhow::Result<Self> {
        let resume =
            |title: &str, record: Record| (describe(title, &record), Choice::Resume(record.into()));
        let (ended, saves): (Vec<_>, Vec<_>) =
            session.records()?.into_iter().partition(|record| record.kind() == Kind::Ended);

        let mut choices =
            Vec::from_iter(session.newest()?.map(|record| resume("Continue", record)));
        choices.push(("New game".into(), Choice::NewGame));
        choices.extend(saves.into_iter().map(|record| match record.kind() {
            Kind::Manual => resume(&format!("Load \"{}\"", record.name()), record),
            _ => resume("Load quick save", record),
        }));
        choices.extend((0..OLD_SAVES.len()).map(|index| {
            (format!("Load a save from release {}", index + 1), Choice::OldSave(index))
        }));
        let ended = ended.iter().map(|record| describe("Died", record)).collect();
        Ok(Self { choices, ended, cursor: ListState::default().with_selected(Some(0)) })
    }

    pub fn press(&mut self, key: KeyCode) -> Option<Choice> {
        match key {
            KeyCode::Up | KeyCode::Char('k') => self.cursor.select_previous(),
            KeyCode::Down | KeyCode::Char('j') => self.cursor.select_next(),
            KeyCode::Enter => return Some(self.choices.get(self.cursor.selected()?)?.1.clone()),
            _ => {}
        }
        None
    }

    pub fn draw(&mut self, frame: &mut Frame<'_>) {
        let [top, bottom] =
            frame.area().layout(&Layout::vertical([Constraint::Fill(2), Constraint::Fill(1)]));
        let border =
            Block::bordered().title(" Dungeon ").title_bottom(" arrows and Enter, q quits ");
        let choices = List::new(self.choices.iter().map(|choice| choice.0.as_str())).block(border);
        frame.render_stateful_widget(
            choices.highlight_style(Style::new().reversed()),
            top,
            &mut self.cursor,
        );
        frame.render_widget(
            List::new(self.ended.iter().map(String::as_str))
                .block(Block::bordered().title(" Ended runs ")),
            bottom,
        );
    }
}

fn describe(title: &str, record: &Record) -> String {
    match record.header::<Summary>() {
        Ok(Some(summary)) if !record.is_damaged() => {
            format!("{title}: {summary}, {} min", record.play_time().as_secs() / 60)
        }
        _ if record.is_damaged() => format!("{title}: damaged"),
        _ => title.to_owned(),
    }
}
