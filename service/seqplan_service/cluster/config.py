"""How Dask is set up for seqplan, on this machine or on others."""

DASK_CONFIG = {
    # Dask always opens an HTTP port, which asks for no key. Serve nothing on it.
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # The dispatcher retries and keeps the count, so a killer does not go from worker to worker.
    "distributed.scheduler.allowed-failures": 0,
    # It would drop the copies of inputs that workers are about to use again.
    "distributed.scheduler.active-memory-manager.start": False,
    # A worker that is silent for this long is frozen, and its nanny replaces it.
    "distributed.scheduler.worker-ttl": "20s",
    # Its self-monitoring takes a few percent of a core.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.tick.limit": "60s",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.worker.memory.monitor-interval": "250ms",
    "distributed.scheduler.work-stealing": False,  # each task is sent to a named worker
    "distributed.admin.low-level-log-length": 0,
    # A worker holds nothing worth spilling, and one that pauses would never resume.
    "distributed.worker.memory.target": False,
    "distributed.worker.memory.spill": False,
    "distributed.worker.memory.pause": False,
    "distributed.worker.memory.terminate": 1.0,
}
# Let malloc keep freed arrays: fresh pages for every replicate cost more than filling them.
# The arena of a thread of its own would give them back whatever the thresholds.
MALLOC = {
    "MALLOC_TRIM_THRESHOLD_": str(3 * 2**27),
    "MALLOC_MMAP_THRESHOLD_": str(2**27),
    "MALLOC_ARENA_MAX": "1",
}
