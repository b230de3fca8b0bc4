//! Each way in which a device can go wrong, at this layer's boundary.

use std::sync::{Arc, Mutex};

use plyforge_core::backend::Stop;

use super::adapter::working_memory;
use super::faults::{Fault, Faults};
use super::pipeline::Proof;
use super::testing::{adapter_with, assert_layout};
use super::*;

const SPIN: &str = "
#import shared/proof
@group(0) @binding(0) var<storage, read_write> cells: array<u32>;

@compute @workgroup_size(WORKGROUP_SIZE)
fn spin(id: Invocation) {
    let item = item_index(id);
    if item >= proof.end { return; }
    var state = 0u;
    for (var round = cells[item]; round > 0u; round--) { state = state * 31u + round; }
    cells[item] = state;
    finish_item();
}";

const FAILURES: [Fault; 8] = [
    Fault::DoesNotOpen,
    Fault::DoesNotCompile,
    Fault::ScarceMemory(8),
    Fault::DropsDispatch("spin"),
    Fault::KillsSubmission,
    Fault::IsLost,
    Fault::Hangs,
    Fault::CUTS_LOOPS,
];

fn compile(device: Device) -> Result<(Pipeline, Device), Stop> {
    Ok((device.compile(&shader_source(&[], SPIN), "spin", &[Access::Write])?, device))
}

fn spin((kernel, device): &mut (Pipeline, Device), rounds: &[u32]) -> Result<Vec<u32>, Stop> {
    let cells = device.upload(rounds)?;
    kernel.run(&[&cells], rounds.len() as u32)?;
    device.read(&cells, 0..rounds.len())
}

/// The outcome, and the warnings on the way to it.
fn spin_with(faults: &Faults) -> (Result<Vec<u32>, Stop>, Vec<String>) {
    let warnings = Arc::new(Mutex::new(Vec::new()));
    let heard = warnings.clone();
    let retries = Arc::new(move |text: &str| heard.lock().unwrap().push(text.to_owned()));
    let session = Session::open(adapter_with(faults), retries, compile);
    let outcome = session.and_then(|mut session| session.run(|state| spin(state, &[1, 2])));
    faults.assert_struck();
    (outcome, warnings.lock().unwrap().clone())
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_each_failure_is_noticed_announced_and_retried() {
    let in_the_read_back = [Fault::KillsSubmission, Fault::IsLost].map(|fault| (fault, 1));
    for (fault, after) in FAILURES.map(|fault| (fault, 0)).into_iter().chain(in_the_read_back) {
        let (outcome, warnings) = spin_with(&Faults::new(fault, after, 1));
        assert_eq!(outcome.unwrap(), [1, 63], "{fault:?}");
        assert!(matches!(&warnings[..], [only] if only.contains("trying again")), "{fault:?}: {warnings:?}");
    }
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_a_device_that_keeps_failing_gives_no_result() {
    for fault in FAILURES {
        let (outcome, warnings) = spin_with(&Faults::new(fault, 0, u32::MAX));
        assert!(matches!(outcome, Err(Stop::Device(_))) && warnings.len() == 2, "{fault:?}: {outcome:?}");
    }
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_portable_long_loops_and_many_items_are_right_or_refused() {
    const ROUNDS: u32 = 100_000;
    let mut state = compile(Device::open(&adapters()[0], 0).unwrap()).unwrap();
    // Mesa 22's lavapipe really does cut this loop short.
    let cells = state.1.upload(&[ROUNDS]).unwrap();
    let finished = state.0.run(&[&cells], 1).is_ok();
    let expected = (1..=ROUNDS).rev().fold(0, |state: u32, round| state.wrapping_mul(31).wrapping_add(round));
    assert_eq!(finished, state.1.read::<u32>(&cells, 0..1).unwrap() == [expected]);

    let items = ((MOST_WORKGROUPS + 1) * WORKGROUP_SIZE + 1) as usize;
    assert!(spin(&mut state, &vec![2; items]).unwrap() == vec![63; items]);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_portable_the_driver_tells_of_its_memory_and_conformance() {
    let heap = vulkan::largest_heap(&adapters()[0].handle).unwrap();
    assert!(heap.size >= 1 << 27 && (1..=heap.size).contains(&heap.free), "{heap:?}");
    assert!(vulkan::is_conformant(&adapters()[0].handle).is_some());
}

#[test]
fn buffers_are_sized_by_the_memory_that_is_free() {
    assert_eq!(working_memory(Some(1000), None, None), 500);
    assert_eq!(working_memory(Some(1000), Some(4000), None), 900);
    assert_eq!(working_memory(Some(1000), None, Some(300)), 300);
    assert_eq!(working_memory(None, Some(4000), Some(300)), 4000);
}

#[test]
fn the_proof_is_laid_out_as_on_the_host() {
    assert_layout!(&shader_source(&[], SPIN), Proof { first, end, two, finished });
}
