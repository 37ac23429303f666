#include "pipeline/folder/lock.h"

#include "pipeline/folder/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

// One byte for the records, one for each shard, and one for each config.
enum { RECORDS = 0, SHARDS = 1, CONFIGS = 1 << 24, CONFIG_BYTES = 1 << 30 };

// A file system that has no locks refuses nobody.
static bool set(const Lock *lock, int command, short type, off_t byte) {
    struct flock range = {.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
    return fcntl(lock->file, command, &range) == 0 || (errno != EAGAIN && errno != EACCES);
}

static bool held_by_another(const Lock *lock, off_t start, off_t end) {
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = start, .l_len = end - start};
    return start < end && fcntl(lock->file, F_OFD_GETLK, &range) == 0 && range.l_type != F_UNLCK;
}

void lock_records(const Lock *lock) {
    set(lock, F_OFD_SETLKW, F_WRLCK, RECORDS);
}

void unlock_records(const Lock *lock) {
    set(lock, F_OFD_SETLK, F_UNLCK, RECORDS);
}

bool lock_has_company(const Lock *lock) {
    return held_by_another(lock, SHARDS, CONFIGS);
}

bool lock_take(Lock *lock, const char *folder, Shard shard, Digest work, Error *error) {
    const Path path = path_join(folder, LOCK_FILE);
    lock->file = folder_make_parents(path.text) ? open(path.text, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (lock->file < 0) {
        return FAIL(error, STATUS_WRITE, "cannot write to %s: %s", folder, strerror(errno));
    }
    lock->held = true;
    const Digest split = {.low64 = (uint64_t)MAX(shard.count, 1)};
    const off_t own = CONFIGS + (off_t)(digest_join(work, split).low64 % CONFIG_BYTES);
    const bool alone = set(lock, F_OFD_SETLK, F_WRLCK, SHARDS + shard.index);
    bool agrees = false;
    if (alone) {
        lock_records(lock);
        agrees = !held_by_another(lock, CONFIGS, own) && !held_by_another(lock, own + 1, CONFIGS + CONFIG_BYTES) &&
                 set(lock, F_OFD_SETLK, F_RDLCK, own);
        unlock_records(lock);
    }
    if (!agrees) {
        lock_release(lock);
    }
    return agrees || FAIL(error, STATUS_BUSY, "another run is writing to %s%s; wait for it, or choose another --out",
                          folder, alone ? ", with another config or number of shards" : "");
}

void lock_release(Lock *lock) {
    if (lock->held) {
        close(lock->file);
    }
    lock->held = false;
}
