//! How much memory a container has left, with its processes added up as YARN adds them up.

use std::fs;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::MIB;

/// Finding the container's processes means reading every process on the machine. It takes one part
/// in so many of the time, within bounds. The longest pause is shorter than YARN's between looks.
const SEARCH_SHARE: u32 = 100;
const SHORTEST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(2);

/// What is left free in the container, for all that can grow between two looks.
const MARGIN: u64 = 16 * MIB as u64;

/// The sizes, in bytes, at which the task's processes would be killed.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Container {
    pub resident: u64,
    pub virtual_size: Option<u64>,
}

/// An amount of memory, in bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Footprint {
    pub resident: u64,
    pub virtual_size: u64,
}

pub struct Gauge {
    container: Container,
    members: Vec<u32>,
    next_search: Instant,
}

impl Gauge {
    pub fn new(container: Container) -> Self {
        Self { container, members: Vec::new(), next_search: Instant::now() }
    }

    /// The most that the caller can safely hold in all, given that it now holds `own`.
    pub fn room_for(&mut self, own: Footprint) -> usize {
        let all = self.measure();
        let others = all.resident.saturating_sub(own.resident);
        let room = self.container.resident.saturating_sub(others);
        // A limit that the rest of the task has passed is evidently not policed.
        let others = all.virtual_size.saturating_sub(own.virtual_size);
        let virtual_room = self.container.virtual_size.and_then(|limit| limit.checked_sub(others));
        room.min(virtual_room.unwrap_or(room)).saturating_sub(MARGIN) as usize
    }

    fn measure(&mut self) -> Footprint {
        let start = Instant::now();
        if start >= self.next_search {
            self.members = members(std::process::id(), &all_processes());
            self.next_search =
                start + (start.elapsed() * SEARCH_SHARE).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        }
        // SAFETY: `sysconf` takes no pointer and has no precondition; std does not expose it.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
        let mut total = Footprint::default();
        for id in &self.members {
            // A process that has just ended holds nothing.
            let sizes = fs::read_to_string(format!("/proc/{id}/statm")).unwrap_or_default();
            let mut pages = sizes.split(' ').map(|pages| pages.parse().unwrap_or(0));
            total.virtual_size += page * pages.next().unwrap_or(0);
            total.resident += page * pages.next().unwrap_or(0);
        }
        total
    }
}

#[derive(Clone, Copy)]
struct Process {
    id: u32,
    parent: u32,
    session: u32,
    started: u64,
}

fn all_processes() -> Vec<Process> {
    let read = |entry: fs::DirEntry| {
        let id = entry.file_name().to_str()?.parse().ok()?;
        let stat = fs::read(entry.path().join("stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        // The name, in brackets, may hold anything. proc(5) numbers the field after it 3.
        let fields: Vec<&str> = stat.rsplit_once(") ")?.1.split(' ').collect();
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let (parent, session) = (field(4)? as u32, field(6)? as u32);
        Some(Process { id, parent, session, started: field(22)? })
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(read).collect()
}

/// This process, the orphans that it has left in its session, the descendants of these, and the
/// shell that leads a container's session.
fn members(own_id: u32, all: &[Process]) -> Vec<u32> {
    const INIT: u32 = 1;
    let mut members = vec![own_id];
    let Some(own) = all.iter().find(|process| process.id == own_id) else { return members };
    let orphans = all.iter().filter(|process| {
        process.parent == INIT && process.session == own.session && process.started >= own.started
    });
    members.extend(orphans.map(|orphan| orphan.id).filter(|&id| id != own_id));
    let mut next = 0;
    while let Some(&parent) = members.get(next) {
        let children = all.iter().filter(|process| process.parent == parent);
        let unseen: Vec<u32> = children.map(|c| c.id).filter(|id| !members.contains(id)).collect();
        members.extend(unseen);
        next += 1;
    }
    members.extend((own.parent == own.session).then_some(own.parent));
    members
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_container_is_its_shell_the_task_and_their_orphans_with_all_descendants() {
        let process = |id, parent, session, started| Process { id, parent, session, started };
        let all = [
            process(1, 0, 1, 0),
            process(10, 5, 10, 50),
            process(11, 10, 10, 51),
            process(12, 11, 12, 60),
            process(13, 1, 10, 70),
            process(14, 13, 10, 71),
            process(20, 1, 20, 80),
        ];
        let mut found = members(11, &all);
        found.sort();
        assert_eq!(found, [10, 11, 12, 13, 14]);
    }

    #[test]
    fn a_virtual_limit_counts_only_while_the_task_is_within_it() {
        let room = |virtual_size| {
            Gauge::new(Container { resident: 1 << 50, virtual_size }).room_for(Footprint::default())
        };
        assert!(room(Some(1)) > 1 << 49);
        assert!((1 << 44..1 << 45).contains(&room(Some(1 << 45))));
    }
}
