//! The `plyforge` command.

fn main() -> std::process::ExitCode {
    plyforge::cli::main()
}
