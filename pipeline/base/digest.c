#include "pipeline/base/digest.h"

#include "kernels/core/portable.h"
#include "pipeline/base/pool.h"

#include "stages/formats/file.h"
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <unistd.h>

DigestText digest_text(Digest digest) {
    DigestText result;
    snprintf(result.text, sizeof result.text, "%016" PRIx64 "%016" PRIx64, digest.high64, digest.low64);
    return result;
}

bool digest_parse(const char *text, Digest *digest) {
    if (!text || strspn(text, "0123456789abcdef") != 32 || text[32]) {
        return false;
    }
    char high[17] = "";
    memcpy(high, text, 16);
    *digest = (Digest){.low64 = strtoull(text + 16, NULL, 16), .high64 = strtoull(high, NULL, 16)};
    return true;
}

Digest digest_join(Digest first, Digest second) {
    const uint64_t words[] = {first.low64, first.high64, second.low64, second.high64};
    return XXH3_128bits(words, sizeof words);
}

Digest digest_add(Digest first, uint64_t number) {
    return digest_join(first, (Digest){.low64 = number});
}

Digest digest_of_text(const char *text) {
    return XXH3_128bits(text, strlen(text));
}

XXH3_state_t *hasher_new(void) {
    XXH3_state_t *const hasher = pool_require(XXH3_createState());
    XXH3_128bits_reset(hasher);
    return hasher;
}

static bool digest_open_file(int file, uint64_t most, Digest *digest) {
    XXH3_state_t *const hasher = hasher_new();
    char block[1 << 16];
    ssize_t count = 0;
    for (; most > 0 && (count = read(file, block, MIN(sizeof block, most))) > 0; most -= (uint64_t)count) {
        XXH3_128bits_update(hasher, block, (size_t)count);
    }
    *digest = XXH3_128bits_digest(hasher);
    XXH3_freeState(hasher);
    return count >= 0;
}

bool digest_file(const char *path, uint64_t most, Digest *digest) {
    const int file = file_open_regular(path, &(size_t){0});
    const bool read = file >= 0 && digest_open_file(file, most, digest);
    if (file >= 0) {
        close(file);
    }
    return read;
}

bool digest_matches(const char *path, Digest digest) {
    Digest found;
    return digest_file(path, UINT64_MAX, &found) && digest_equal(found, digest);
}
