//! How near the scheduler comes to the ideal time, with a simulated host and simulated devices that only sleep.
//! These are figures of the scheduler, and of no GPU: `cargo bench --features internals --bench scheduler`.

use std::time::Instant;

use plyforge::internals::backend::hybrid::simulation::{self, SimulatedDevice};
use plyforge::internals::backend::{Audit, Config, Tree, Watch};
use plyforge::internals::chess::Position;

const STARTUP_SECONDS: f64 = 1.0;

/// The whole time of `auto`, with that of closing the device.
fn time(seconds: f64, depth: u8, merge: bool, speed: f64) -> anyhow::Result<f64> {
    let device = SimulatedDevice { speed, startup_seconds: STARTUP_SECONDS, sound_pieces: u32::MAX, hangs: false };
    let config = Config { merge, threads: 2.try_into().ok(), ..Config::default() };
    let (started, trees) = (Instant::now(), [Tree::of(&Position::start(), depth)]);
    let counts =
        simulation::backend(seconds, &[device], &config).count(&trees, &Watch::default(), &Audit::new(false))?;
    anyhow::ensure!(counts[0].last() == Some(&simulation::POSITIONS.into()), "the total is wrong");
    Ok(started.elapsed().as_secs_f64())
}

fn main() -> anyhow::Result<()> {
    println!("A job of 30 s and a device that starts in 1 s: time over the ideal");
    for (kind, merge) in [("raw", false), ("merged", true)] {
        for speed in [0.01, 1.0, 50.0] {
            let ideal = STARTUP_SECONDS + (30.0 - STARTUP_SECONDS) / (1.0 + speed);
            println!("{kind:>8}, {speed:>4} times the host: {:.3}", time(30.0, 9, merge, speed)? / ideal);
        }
    }
    println!("The slowest device: time over that of the host alone");
    for (depth, seconds) in [(5, 0.005), (6, 0.03), (7, 0.2), (8, 1.8), (9, 18.0)] {
        println!("   depth {depth}, {seconds:>5} s: {:.3}", time(seconds, depth, true, 0.01)? / seconds);
    }
    Ok(())
}
