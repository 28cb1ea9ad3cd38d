use sysinfo::{MemoryRefreshKind, RefreshKind, System};

/// The bytes that this process may still take, as far as the system says.
pub fn available_memory() -> Option<usize> {
    let system = System::new_with_specifics(
        RefreshKind::nothing().with_memory(MemoryRefreshKind::everything()),
    )
    .ok()?;
    let free = Some(system.available_memory() + system.free_swap()).filter(|&bytes| bytes > 0);
    // A container's free memory leaves out the file cache, which gives way when memory is wanted.
    let container = system
        .cgroup_limits()
        .map(|limits| limits.total_memory.saturating_sub(limits.rss) + limits.free_swap);
    #[cfg(unix)]
    let caps =
        [rlimit::Resource::AS, rlimit::Resource::DATA].map(|resource| resource.get_soft().ok());
    #[cfg(not(unix))]
    let caps = [];
    [free, container]
        .into_iter()
        .chain(caps)
        .flatten()
        .min()
        .and_then(|bytes| bytes.try_into().ok())
}
