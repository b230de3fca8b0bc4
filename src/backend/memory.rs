//! How much memory the host has to spare.

use sysinfo::{MemoryRefreshKind, ProcessRefreshKind, ProcessesToUpdate, System};

const WHEN_UNKNOWN: u64 = 1 << 30;

/// The bytes that this process could still take, within its container's and its own limits.
pub fn available_memory() -> u64 {
    let Ok(mut system) = System::new() else { return WHEN_UNKNOWN };
    system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
    let machine = spare_memory(system.total_memory(), system.used_memory(), system.available_memory());
    [control_group_room(&mut system), address_space_limit()].into_iter().flatten().fold(machine, u64::min)
}

/// On macOS, `available` includes the pages that other programs are using. Elsewhere it is all but `used`.
fn spare_memory(total: u64, used: u64, available: u64) -> u64 {
    Some(available.min(total.saturating_sub(used))).filter(|&bytes| bytes > 0).unwrap_or(WHEN_UNKNOWN)
}

/// A container's limit is on the root group as seen from inside; a Slurm job's is on its own.
fn control_group_room(system: &mut System) -> Option<u64> {
    let id = sysinfo::get_current_pid().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, ProcessRefreshKind::nothing());
    let limits = [system.cgroup_limits(), system.process(id).and_then(sysinfo::Process::cgroup_limits)];
    // The page cache counts as used, but gives way, so only resident memory is taken off.
    limits.into_iter().flatten().map(|limits| limits.total_memory.saturating_sub(limits.rss)).min()
}

fn address_space_limit() -> Option<u64> {
    #[cfg(target_os = "linux")]
    return rustix::process::getrlimit(rustix::process::Resource::As).current;
    #[cfg(not(target_os = "linux"))]
    None
}

#[cfg(test)]
#[test]
fn memory_that_other_programs_use_is_not_spare() {
    assert_eq!(spare_memory(16 << 30, 11 << 30, 13 << 30), 5 << 30);
    assert_eq!(spare_memory(16 << 30, 4 << 30, 12 << 30), 12 << 30);
    assert_eq!(spare_memory(0, 0, 0), WHEN_UNKNOWN);
}
