//! Workers that share a folder, are killed, or cannot write.

use std::fs::{self, File};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::common::{BINARY, plyforge};
use crate::{Job, PERFT_5, units};

fn start(job: &Job, arguments: &str) -> Child {
    let mut command = Command::new(BINARY);
    command.args(arguments.split(' ')).arg(job.path("")).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

/// Holds a unit as a worker would.
fn hold(job: &Job, unit: usize) -> File {
    fs::create_dir_all(job.path("claims")).unwrap();
    let claim = File::create(job.path(&format!("claims/{unit:06}"))).unwrap();
    claim.try_lock().unwrap();
    claim
}

fn wait_for_results(job: &Job, results: usize, child: &mut Child) {
    while job.files("results").len() < results {
        assert!(child.try_wait().unwrap().is_none(), "it ended early");
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[test]
fn workers_share_a_folder_and_count_each_unit_once() {
    let job = Job::split("-d 6 --units 40");
    let workers: Vec<Child> = (0..3).map(|_| start(&job, "work --threads 1")).collect();
    assert!(workers.into_iter().all(|worker| worker.wait_with_output().unwrap().status.success()));
    assert_eq!(job.files("results").len(), 40);
    assert!(job.run("merge").exits(0).stdout.ends_with("Nodes searched: 119060324\n"));
}

#[test]
fn of_several_plans_made_at_once_one_stands_whole() {
    let job = Job::empty();
    let splits: Vec<Child> = (5..9).map(|units| start(&job, &format!("split -d 5 --units {units} --dir"))).collect();
    let outputs = splits.into_iter().map(|split| split.wait_with_output().unwrap());
    assert_eq!(outputs.filter(|output| output.status.success()).count(), 1);
    job.run("work").exits(0);
    assert!(job.run("merge").exits(0).stdout.ends_with(PERFT_5));
}

#[test]
fn a_unit_that_another_worker_holds_is_left_to_it() {
    let job = Job::split("-d 5 --units 6");
    let _claim = hold(&job, 2);
    let run = job.run("work --format json").exits(0);
    assert_eq!((units(&run), &run.summary()["busy"]), (vec![0, 1, 3, 4, 5], &1.into()));
}

#[test]
fn a_killed_run_keeps_its_results_and_frees_its_unit() {
    let job = Job::split("-d 5 --units 12");
    // With one unit held, the run cannot end before it is killed.
    let claim = hold(&job, 11);
    let mut doomed = start(&job, "perft -d 5 --backend reference --threads 1 --checkpoint");
    wait_for_results(&job, 3, &mut doomed);
    doomed.kill().unwrap();
    doomed.wait().unwrap();
    drop(claim);
    fs::write(job.path("results/.tmpCutOff"), "{\"format\": \"plyf").unwrap();

    let kept = job.files("results").len();
    let resumed = job.run("perft -d 5 --checkpoint").exits(0);
    assert_eq!(resumed.stdout, PERFT_5);
    assert!(resumed.stderr.contains(&format!("{} counted, {kept} already done", 12 - kept)), "{resumed:?}");
}

#[test]
fn a_checkpoint_waits_for_a_held_unit_and_takes_it_over() {
    let job = Job::split("-d 5 --units 4");
    let claim = hold(&job, 0);
    let mut waiting = start(&job, "perft -d 5 --checkpoint");
    wait_for_results(&job, 3, &mut waiting);
    drop(claim);
    assert_eq!(waiting.wait_with_output().unwrap().stdout, PERFT_5.as_bytes());
}

#[test]
fn a_checkpoint_reports_as_perft_does_and_mends_its_folder() {
    let (job, question) = (Job::empty(), "perft kiwipete --moves O-O -d 4");
    assert_eq!(job.run(&format!("{question} --checkpoint")).exits(0).stdout, plyforge(question).stdout);
    fs::write(&job.files("results")[1], "{}").unwrap();
    fs::remove_dir_all(job.path("units")).unwrap();
    let again = job.run(&format!("{question} --divide --checkpoint")).exits(0);
    assert_eq!(again.stdout, plyforge(&format!("{question} --divide")).stdout);
    assert!(again.stderr.contains("1 counted, 7 already done"), "{again:?}");
}

#[cfg(unix)]
#[test]
fn an_interrupt_gives_no_total_and_keeps_the_results() {
    use rustix::process::{Pid, Signal, kill_process};

    let job = Job::split("-d 5 --units 4");
    let _claim = hold(&job, 3);
    let mut running = start(&job, "perft -d 5 --checkpoint");
    wait_for_results(&job, 3, &mut running);
    kill_process(Pid::from_child(&running), Signal::INT).unwrap();
    let output = running.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len(), job.files("results").len()), (Some(130), 0, 3));
    let told = String::from_utf8_lossy(&output.stderr);
    assert!(told.contains("run the same command again") && !told.contains("plyforge work"), "{told}");
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_no_half_written_result() {
    let job = Job::split("-d 5 --units 6");
    job.run("work --range 0-1").exits(0);
    let script = "trap '' XFSZ; ulimit -f 0; exec \"$0\" work \"$1\"";
    let run =
        crate::common::Run::of(assert_cmd::Command::new("sh").args(["-c", script, BINARY]).arg(job.path(""))).exits(2);
    assert!(run.stderr.contains("cannot write"), "{run:?}");
    assert_eq!(fs::read_dir(job.path("results")).unwrap().count(), 2);
    assert_eq!(units(&job.run("work --format json").exits(0)), [2, 3, 4, 5]);
    assert!(job.run("merge").exits(0).stdout.ends_with(PERFT_5));
}
