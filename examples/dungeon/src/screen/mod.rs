//! The terminal: which screen is showing, and what each key does there.

mod map;
mod menu;

use std::path::Path;

use anyhow::Result;
use menu::{Choice, Menu};
use persist::Report;
use ratatui::Frame;
use ratatui::crossterm::event::{self, KeyCode, KeyEvent, KeyModifiers};
use ratatui::widgets::{Block, Padding, Paragraph, Wrap};

use crate::rules::{self, Action};
use crate::session::{OLD_SAVES, Session};
use crate::state::{Summary, hero};

const BUG_REPORT: &str = "dungeon-bug-report.zip";

enum Screen {
    Menu(Menu),
    Loaded(Report),
    /// With the name so far, while the player is naming a save.
    Play(Option<String>),
    Notice(String),
    Quit,
}

struct App<'a> {
    session: &'a mut Session,
    screen: Screen,
    news: Vec<String>,
}

pub fn run(session: &mut Session, resumed: Option<Report>) -> Result<()> {
    let screen = resumed.map_or_else(
        || Menu::of(session).map(Screen::Menu),
        |report| Ok(loaded(session, report)),
    )?;
    let mut app = App { session, screen, news: Vec::new() };
    ratatui::run(|terminal| {
        while !matches!(app.screen, Screen::Quit) {
            terminal.draw(|frame| app.draw(frame))?;
            if let Some(key) = event::read()?.as_key_press_event() {
                app.press(key);
            }
        }
        Ok(())
    })
}

/// The rules need every value, so a save that lost one is shown and not played.
fn loaded(session: &Session, report: Report) -> Screen {
    if report.is_clean() && crate::state::has_hero(&session.world) {
        Screen::Loaded(report)
    } else {
        Screen::Notice(format!("This save cannot be played.\n\n{report}"))
    }
}

impl App<'_> {
    fn draw(&mut self, frame: &mut Frame<'_>) {
        let page = |title, text: String| {
            let border = Block::bordered()
                .title(title)
                .title_bottom(" any key ")
                .padding(Padding::uniform(1));
            Paragraph::new(text).wrap(Wrap { trim: false }).block(border)
        };
        match &mut self.screen {
            Screen::Menu(menu) => menu.draw(frame),
            Screen::Loaded(report) => {
                frame.render_widget(page(" Load report ", report.to_string()), frame.area())
            }
            Screen::Notice(text) => {
                frame.render_widget(page(" Dungeon ", text.clone()), frame.area())
            }
            Screen::Play(naming) => {
                map::draw(frame, &self.session.world, &self.news, naming.as_deref())
            }
            Screen::Quit => {}
        }
    }

    fn press(&mut self, key: KeyEvent) {
        let was_playing = matches!(self.screen, Screen::Play(_));
        let screen = std::mem::replace(&mut self.screen, Screen::Quit);
        if key.modifiers == KeyModifiers::CONTROL && key.code == KeyCode::Char('c') {
            return;
        }
        // A save that fails must not end the game: the next one may work.
        self.screen = self.next(screen, key.code).unwrap_or_else(|error| {
            self.news.push(error.to_string());
            if was_playing { Screen::Play(None) } else { Screen::Notice(error.to_string()) }
        });
    }

    fn next(&mut self, screen: Screen, key: KeyCode) -> Result<Screen> {
        Ok(match (screen, key) {
            (Screen::Menu(_) | Screen::Notice(_), KeyCode::Char('q')) | (Screen::Quit, _) => {
                Screen::Quit
            }
            (Screen::Menu(mut menu), key) => match menu.press(key) {
                Some(choice) => self.choose(choice)?,
                None => Screen::Menu(menu),
            },
            (Screen::Loaded(_), _) => Screen::Play(None),
            (Screen::Notice(_), _) | (Screen::Play(None), KeyCode::Char('q') | KeyCode::Esc) => {
                self.session.finish_quick_save()?;
                Screen::Menu(Menu::of(self.session)?)
            }
            (Screen::Play(None), key) => self.play(key)?,
            (Screen::Play(Some(name)), key) => self.edit_name(name, key)?,
        })
    }

    fn choose(&mut self, choice: Choice) -> Result<Screen> {
        self.news.clear();
        let report = match choice {
            Choice::Resume(record) => self.session.resume(&record)?,
            Choice::OldSave(index) => self.session.start_from(OLD_SAVES[index])?,
            Choice::NewGame => {
                return Ok(self.session.start(fastrand::u64(..)).map(|()| Screen::Play(None))?);
            }
        };
        Ok(loaded(self.session, report))
    }

    fn play(&mut self, key: KeyCode) -> Result<Screen> {
        let action = match key {
            KeyCode::Left | KeyCode::Char('h') => Action::Step((-1, 0)),
            KeyCode::Right | KeyCode::Char('l') => Action::Step((1, 0)),
            KeyCode::Up | KeyCode::Char('k') => Action::Step((0, -1)),
            KeyCode::Down | KeyCode::Char('j') => Action::Step((0, 1)),
            KeyCode::Char('p') => Action::Drink,
            KeyCode::Char('.') => Action::Wait,
            KeyCode::Char('s') => return Ok(Screen::Play(Some(String::new()))),
            KeyCode::Char('b') => {
                self.session.report_bug(Path::new(BUG_REPORT))?;
                self.news.push(format!("This run's saves are in {BUG_REPORT}."));
                return Ok(Screen::Play(None));
            }
            _ => return Ok(Screen::Play(None)),
        };
        self.news.extend(rules::play(&mut self.session.world, action));
        if let Err(error) = self.session.follow_hero() {
            return Ok(Screen::Notice(format!("The way is blocked: {error}")));
        }
        if rules::is_dead(&self.session.world, hero(&self.session.world)) {
            self.session.end()?;
            return Ok(Screen::Notice(format!("You die: {}.", Summary::of(&self.session.world))));
        }
        self.session.quick_save()?;
        Ok(Screen::Play(None))
    }

    fn edit_name(&mut self, mut name: String, key: KeyCode) -> Result<Screen> {
        match key {
            KeyCode::Char(character) => name.push(character),
            KeyCode::Backspace => _ = name.pop(),
            KeyCode::Enter if !name.is_empty() => {
                self.session.save_as(&name)?;
                self.news.push(format!("Saved as \"{name}\"."));
                return Ok(Screen::Play(None));
            }
            KeyCode::Esc => return Ok(Screen::Play(None)),
            _ => {}
        }
        Ok(Screen::Play(Some(name)))
    }
}
