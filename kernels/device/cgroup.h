// The memory that Linux's control groups allow this process. Slurm, systemd and containers kill a job that takes more.
#pragma once

#include <stddef.h>

// The least limit of the process's group and of those above it, or SIZE_MAX. `root` leads to /proc and /sys.
size_t cgroup_memory_limit(const char *root);
