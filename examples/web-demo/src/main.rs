//! `walk FILE` takes one step of the game in a file, such as one that the page has exported.

use std::error::Error;

use web_demo::Walk;

fn main() -> Result<(), Box<dyn Error>> {
    let file = std::env::args_os().nth(1).ok_or("usage: walk FILE")?;
    let mut walk = Walk::open(file.into())?;
    walk.step()?;
    println!("{walk}");
    Ok(())
}
