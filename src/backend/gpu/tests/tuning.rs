//! Choosing a method, and remembering it.

use crate::backend::Kernel;
use crate::backend::gpu::count::Method;
use crate::backend::gpu::tuning::{Measured, Tuning};
use crate::backend::trial::Trial;
use crate::chess::Position;
use crate::gpu::{AdapterKind, Identity};

fn tuning(driver: &str, kernel: Kernel) -> Tuning {
    let identity = Identity {
        name: "Card".to_owned(),
        kind: AdapterKind::Discrete,
        api: "vulkan",
        driver: driver.to_owned(),
        pci_bus_id: None,
        vendor_id: 1,
        device_id: 2,
        is_conformant: true,
        uses_fxc: false,
    };
    Tuning::new(&identity, kernel, &Trial::below(&Position::start()))
}

#[test]
fn trials_find_the_fastest_method_that_is_allowed() {
    // Tables are twice as fast, and larger workgroups are faster.
    let time = |method: Method| Ok(f64::from(method.workgroup_size << u32::from(method.by_tables)));
    for (kernel, largest, by_tables) in [(Kernel::Auto, 256, true), (Kernel::Fills, 128, false)] {
        let found = tuning("1.0", kernel).measure(|method| method.workgroup_size <= largest, time).unwrap().method;
        assert_eq!(found, Method { by_tables, workgroup_size: largest, list_in_workgroup: false });
    }
    let spills = |method: Method| Ok(1.0 + f64::from(method.list_in_workgroup));
    assert!(tuning("1.0", Kernel::Auto).measure(|_| true, spills).unwrap().method.list_in_workgroup);
}

#[test]
fn a_method_is_remembered_for_its_driver_and_forgotten_when_damaged() {
    let (folder, first) = (tempfile::tempdir().unwrap(), tuning("1.0", Kernel::Auto));
    let (folder, measured) = (folder.path(), Measured { method: first.untried(), nodes_per_second: 5.0 });
    first.remember(folder, &measured);
    assert_eq!(first.recall(folder), Some(measured));
    assert_eq!(tuning("1.1", Kernel::Auto).recall(folder), None);
    assert_eq!(tuning("1.0", Kernel::Tables).recall(folder), None);

    first.remember(folder, &Measured { method: Method { workgroup_size: 0, ..measured.method }, ..measured });
    assert_eq!(first.recall(folder), None);
    std::fs::write(first.path(folder), serde_json::to_vec(&measured).unwrap()).unwrap();
    assert_eq!(first.recall(folder), None);
}
