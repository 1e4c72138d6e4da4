use std::fs;
use std::path::PathBuf;
use std::process::Command;

use persist::Persist;
use serde_json::Value as Json;

/// A folder in which the command runs.
pub struct Desk(tempfile::TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub out: String,
    pub errors: String,
}

impl Desk {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A desk with `value` saved as `a.sav`.
    pub fn with(value: &impl Persist) -> Self {
        let desk = Self::new();
        desk.save("a.sav", value);
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn save(&self, name: &str, value: &impl Persist) {
        self.write(name, persist::to_vec(value).unwrap());
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_persist-under-test"));
        command.args(line.split(' ')).current_dir(self.0.path()).env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, line: &str) -> Run {
        let output = self.command(line).output().unwrap();
        let [out, errors] =
            [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        Run { status: output.status.code().unwrap(), out, errors }
    }

    /// The output of a command that must end with `status`.
    #[track_caller]
    pub fn expect(&self, status: i32, line: &str) -> String {
        let run = self.run(line);
        assert_eq!(run.status, status, "{line}: {run:#?}");
        run.out
    }

    #[track_caller]
    pub fn json(&self, status: i32, line: &str) -> Json {
        serde_json::from_str(&self.expect(status, line)).unwrap()
    }

    /// Dumps `a.sav`, and packs what `edit` makes of that into `b.sav`. Its keys come back sorted.
    pub fn pack_edited(&self, edit: impl FnOnce(&mut Json)) -> Run {
        let mut dump = self.json(0, "dump a.sav");
        edit(&mut dump);
        self.write("a.json", dump.to_string());
        self.run("pack a.json -o b.sav")
    }

    /// Changes the last byte of the last `marker` in the file.
    pub fn damage(&self, name: &str, marker: &str) {
        let mut bytes = self.read(name);
        let start = bytes.windows(marker.len()).rposition(|window| window == marker.as_bytes());
        bytes[start.expect("the marker is in the file") + marker.len() - 1] ^= 1;
        self.write(name, bytes);
    }
}

/// The value in the dump of a file that has only one.
pub fn only_value(dump: &mut Json) -> &mut Json {
    &mut dump["entries"][0]["tables"][0]["rows"][0]
}

/// The entry of a global section.
pub fn section<'a>(dump: &'a mut Json, name: &str) -> &'a mut Json {
    let mut entries = dump["entries"].as_array_mut().unwrap().iter_mut();
    entries.find(|entry| entry["key"]["section"] == name).unwrap()
}
