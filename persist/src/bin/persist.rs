//! The `persist` command.

fn main() -> std::process::ExitCode {
    persist::cli::main()
}
