//! A software adapter that passes for a card, with faults injected where the driver is met.

use plyforge_core::backend::{Metric, Stop};

use super::{BACKENDS, Job, config, device_nodes};
use crate::backend::share::Crew;
use crate::backend::share::adapters::on_adapters;
use crate::backend::{BackendChoice, Config};
use crate::gpu::faults::Fault::*;
use crate::gpu::faults::Faults;
use crate::gpu::testing::{adapter_with, card_with};

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_a_card_that_fails_at_the_start_is_tried_again_under_every_backend() {
    let job = Job::of("position3", 6);
    for backend in BACKENDS {
        for fault in [DoesNotOpen, DoesNotCompile, ScarceMemory(1000), Hangs, IsLost, KillsSubmission] {
            let ((config, warnings), faults) = (config(backend, false), Faults::new(fault, 0, 1));
            let mut crew = Crew::seasoned(on_adapters(vec![card_with(&faults)], &config).unwrap());
            job.run(&mut crew).and_then(|()| crew.wait_until_open(&Default::default())).unwrap();
            job.on_devices_until(&mut crew, |crew| device_nodes(crew) > 0.0).unwrap();
            drop(crew);
            faults.assert_struck();
            assert!(matches!(&warnings.lock()[..], [only] if only.contains("trying again")), "{fault:?}: {warnings:?}");
        }
    }
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_a_card_that_fails_in_mid_count_loses_only_its_parcels_under_every_backend() {
    let job = Job::of("position3", 7);
    for (backend, merge) in BACKENDS.into_iter().zip([true, false, true]) {
        for fault in [ScarceMemory(0), Hangs, IsLost, KillsSubmission, DropsDispatch("leaf")] {
            let ((config, warnings), faults) = (config(backend, merge), Faults::new(fault, u32::MAX, 1));
            let mut crew = Crew::seasoned(on_adapters(vec![card_with(&faults)], &config).unwrap());
            job.run(&mut crew).and_then(|()| crew.wait_until_open(&Default::default())).unwrap();
            job.on_devices_until(&mut crew, |crew| device_nodes(crew) > 0.0).unwrap();
            faults.reschedule(7);
            job.on_devices_until(&mut crew, |_| !warnings.lock().is_empty()).unwrap();
            drop(crew);
            faults.assert_struck();
            assert!(matches!(&warnings.lock()[..], [only] if only.contains("trying again")), "{fault:?}: {warnings:?}");
        }
    }
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_auto_never_passes_over_a_card_that_counts_wrongly() {
    let miscount = Miscompiles("return NullMove(passed, replies + 1u,", "return NullMove(passed, replies,");
    let card = card_with(&Faults::new(miscount, 0, u32::MAX));
    let mut crew = Crew::seasoned(on_adapters(vec![card], &config(BackendChoice::Auto, false).0).unwrap());
    let outcome = Job::of("kiwipete", 5).on_devices_until(&mut crew, |_| false);
    assert!(matches!(&outcome, Err(Stop::Disagreement(found)) if found.backend == "gpu"), "{outcome:?}");
}

#[test]
#[ignore = "needs a GPU adapter; run scripts/test"]
fn gpu_portable_two_adapters_with_little_memory_share_each_kind_of_count() {
    let config = Config { memory: Some(8 << 20), threads: None, ..config(BackendChoice::Gpu, true).0 };
    let mut crew = on_adapters(vec![adapter_with(&Faults::default()); 2], &config).unwrap();
    let both_counted = |crew: &Crew| crew.roster.lock().devices().iter().all(|device| device.nodes > 0.0);
    Job::divide("startpos", 6, Metric::Nodes).on_devices_until(&mut crew, both_counted).unwrap();
    Job::divide("position3", 5, Metric::Kinds).run(&mut crew).unwrap();
    Job::of("4k3/8/8/8/8/8/8/4K3 w - - 0 1", 40).run(&mut crew).unwrap();
}
