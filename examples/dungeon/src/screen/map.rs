//! The screen of play: the floor, the hero's state, and the latest news.

use hecs::World;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::{Color, Style, Stylize};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, LineGauge, Paragraph};
use rpg_components::{Backpack, Flag, Health, Item, Monster, Position, StoryFlags};

use crate::rules::item_name;
use crate::state::{
    Floor, HEIGHT, Spot, Summary, Tile, WIDTH, hero, hero_position, part_of, spot_of, the,
};

const KEYS: &str = " arrows move  . wait  p potion  s save  b bug report  q menu ";
const STORY: [(Flag, &str); 4] = [
    (Flag::GateOpen, "the gate is open"),
    (Flag::FirstBlood, "first blood"),
    (Flag::FoundKey, "found a key"),
    (Flag::WentDeeper, "went deeper"),
];

pub fn draw(frame: &mut Frame<'_>, world: &World, news: &[String], naming: Option<&str>) {
    let split = |length: i32| [Constraint::Length(length as u16 + 2), Constraint::Fill(1)];
    let [top, bottom] = frame.area().layout(&Layout::vertical(split(HEIGHT)));
    let [left, right] = top.layout(&Layout::horizontal(split(WIDTH)));

    let title = format!(" {} ", Summary::of(world));
    frame.render_widget(
        Paragraph::new(floor_lines(world)).block(Block::bordered().title(title)),
        left,
    );
    draw_hero(frame, world, right);

    let border = Block::bordered().title_bottom(KEYS);
    let mut lines: Vec<Line<'_>> =
        Vec::from_iter(naming.map(|name| format!("Save as: {name}_").bold().into()));
    lines.extend(
        news.iter().rev().take(usize::from(bottom.height)).map(|line| line.as_str().into()),
    );
    frame.render_widget(Paragraph::new(lines).block(border), bottom);
}

fn floor_lines(world: &World) -> Vec<Line<'static>> {
    let floor = the::<Floor>(world);
    let mut cells: Vec<Span<'static>> = (floor.tiles.iter())
        .map(|tile| match tile {
            Tile::Wall => "▓".fg(floor.stone),
            Tile::Ground => "·".dark_gray(),
            Tile::StairsUp => "<".bold(),
            Tile::StairsDown => ">".bold(),
        })
        .collect();
    let mut put = |spot: Spot, cell| Floor::index(spot).map(|index| cells[index] = cell);
    for loot in floor.loot.values() {
        let cell = match loot.stack.item {
            Item::Gold => "$".yellow(),
            Item::Potion => "!".light_magenta(),
            Item::Key { .. } => "k".light_cyan(),
        };
        put(loot.spot, cell);
    }
    for (monster, position) in &mut world.query::<(&Monster, &Position)>() {
        let color = if monster.awake { Color::LightRed } else { Color::LightGreen };
        put(spot_of(*position), monster.creature.thing.glyph.to_string().fg(color).bold());
    }
    put(spot_of(hero_position(world)), "@".white().bold());
    cells.chunks(WIDTH as usize).map(|row| Line::from(row.to_vec())).collect()
}

fn draw_hero(frame: &mut Frame<'_>, world: &World, area: Rect) {
    let border = Block::bordered().title(" Hero ");
    let [bar, rest] =
        border.inner(area).layout(&Layout::vertical([Constraint::Length(2), Constraint::Fill(1)]));
    frame.render_widget(border, area);

    let health = part_of::<Health>(world, hero(world));
    let gauge = LineGauge::default()
        .ratio(health.fraction.clamp(0.0, 1.0).into())
        .filled_style(Style::new().red());
    frame.render_widget(gauge.label(format!("{}/{}", health.current, health.max)), bar);

    let (backpack, story) = (part_of::<Backpack>(world, hero(world)), the::<StoryFlags>(world));
    let mut lines = vec![Line::from("Backpack".bold())];
    lines.extend(
        backpack
            .stacks
            .iter()
            .map(|stack| format!(" {} x {}", stack.count, item_name(stack.item)).into()),
    );
    lines.extend([Line::default(), "Story".bold().into()]);
    lines.extend(
        STORY
            .iter()
            .filter(|(flag, _)| story.get(*flag))
            .map(|(_, text)| format!(" {text}").into()),
    );
    frame.render_widget(Paragraph::new(lines), rest);
}
