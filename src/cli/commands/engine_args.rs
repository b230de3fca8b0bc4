//! The options that name and steer an engine.

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Engine")]
pub struct EngineArgs {
    /// The engine's command line; it is split into words and never given to a shell
    #[arg(long, value_name = "CMD")]
    pub engine: Option<String>,
}
