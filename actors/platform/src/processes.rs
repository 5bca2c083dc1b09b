//! The machine's processes: which is below which, their memory, and whether they are at work.

use std::collections::HashMap;
use std::time::Duration;

use sysinfo::{Process, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::procfs;

/// How long processor time is watched, on a system that does not tell the state of each thread.
const SAMPLE_TIME: Duration = Duration::from_millis(200);
/// An idle browser's timers use less than this in a sample.
const LEAST_BUSY_MILLISECONDS: u64 = 10;

/// A snapshot of the machine's processes and their memory, in bytes. Taking it blocks, and so does reading it.
#[derive(Default)]
pub struct ProcessTree {
    children: HashMap<u32, Vec<u32>>,
    resident: HashMap<u32, u64>,
    processor_milliseconds: HashMap<u32, u64>,
}

impl ProcessTree {
    pub fn take() -> Self {
        Self::take_with(ProcessRefreshKind::nothing().with_memory())
    }

    fn take_with(figures: ProcessRefreshKind) -> Self {
        let mut tree = Self::default();
        let Ok(mut system) = System::new() else { return tree };
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, figures.without_tasks());
        for (id, process) in system.processes() {
            if let Some(parent) = true_parent(process, &system) {
                tree.children.entry(parent).or_default().push(id.as_u32());
            }
            tree.resident.insert(id.as_u32(), process.memory());
            tree.processor_milliseconds.insert(id.as_u32(), process.accumulated_cpu_time());
        }
        tree
    }

    /// Returns the processes below this one, at any depth.
    pub fn descendants(&self, process: u32) -> Vec<u32> {
        let mut found = vec![process];
        let mut visited = 0;
        while let Some(parent) = found.get(visited) {
            // Ids that have been used again can make a process seem to be below itself.
            let children = self.children.get(parent).into_iter().flatten().filter(|&&child| child != process);
            found.extend(children);
            visited += 1;
        }
        found.split_off(1)
    }

    fn with_descendants(&self, process: u32) -> impl Iterator<Item = u32> + use<> {
        self.descendants(process).into_iter().chain([process])
    }

    pub fn resident(&self, process: u32) -> u64 {
        self.resident.get(&process).copied().unwrap_or_default()
    }

    /// Only Linux tells a process's fair part of the pages that it shares. Elsewhere, each process counts them whole.
    fn memory(&self, process: u32) -> u64 {
        procfs::proportional_memory(process).unwrap_or_else(|| self.resident(process))
    }

    /// Returns true if a process and its descendants use more than the limit. Their resident sizes are checked first,
    /// because those are quicker to get and are never lower than the exact figure.
    pub fn exceeds(&self, process: u32, limit: u64) -> bool {
        let resident: u64 = self.with_descendants(process).map(|each| self.resident(each)).sum();
        resident > limit && self.tree(process) > limit
    }

    /// Returns the memory of a process together with all its descendants.
    pub fn tree(&self, process: u32) -> u64 {
        self.memory(process) + self.below(process)
    }

    pub fn below(&self, process: u32) -> u64 {
        self.descendants(process).into_iter().map(|each| self.memory(each)).sum()
    }
}

/// Windows keeps naming a parent that has ended, whose id a later process may have.
fn true_parent(process: &Process, system: &System) -> Option<u32> {
    let parent = system.process(process.parent()?)?;
    let is_impostor = cfg!(windows) && parent.start_time() > process.start_time();
    if is_impostor { None } else { Some(parent.pid().as_u32()) }
}

/// Whether the process, or one below it, is at work. It blocks.
///
/// Linux also counts a thread that waits for a processor or a disk.
pub fn is_busy(process: u32) -> bool {
    if cfg!(target_os = "linux") { procfs::is_busy(process) } else { uses_processor(process) }
}

fn uses_processor(process: u32) -> bool {
    let milliseconds_used = || -> u64 {
        let tree = ProcessTree::take_with(ProcessRefreshKind::nothing().with_cpu());
        tree.with_descendants(process).filter_map(|each| tree.processor_milliseconds.get(&each)).sum()
    };
    let before = milliseconds_used();
    std::thread::sleep(SAMPLE_TIME);
    milliseconds_used() >= before + LEAST_BUSY_MILLISECONDS
}

/// Returns the machine's memory, or the control group's limit if that is lower.
pub fn available_memory() -> u64 {
    let Ok(mut system) = System::new() else { return 0 };
    system.refresh_memory();
    let group_limit = system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory);
    group_limit.min(system.total_memory())
}

pub fn host_name() -> String {
    System::host_name().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_that_computes_is_busy_and_one_that_is_gone_is_not() {
        let sampler = std::thread::spawn(|| (0..50).any(|_| uses_processor(std::process::id())));
        while !sampler.is_finished() {
            std::hint::spin_loop();
        }
        assert!(sampler.join().unwrap());
        assert!(!uses_processor(u32::MAX));
    }

    #[test]
    fn a_circle_of_parents_ends() {
        let tree = ProcessTree { children: [(1, vec![2, 3]), (3, vec![1, 4])].into(), ..ProcessTree::default() };
        assert_eq!(tree.descendants(1), [2, 3, 4]);
    }
}
