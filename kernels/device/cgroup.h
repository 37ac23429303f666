// What Linux's control groups allow this process. Slurm, systemd and containers kill a job that takes more memory, and
// stall one that takes more time.
#pragma once

#include <stddef.h>

// Each is the least limit of the process's group and of those above it, or SIZE_MAX. `root` leads to /proc and /sys.
size_t cgroup_memory_limit(const char *root);
// The quota of processor time in cores, rounded up.
size_t cgroup_core_limit(const char *root);
