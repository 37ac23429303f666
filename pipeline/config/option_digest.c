// Hashes an option's typed value for the node keys, so that two spellings of one value give the same key.
#include "pipeline/config/option.h"
#include "pipeline/config/scalar.h"

#include <stdlib.h>

static Digest add_wide(Digest digest, Wide number) {
    return digest_join(digest, (Digest){real_bits(number.mantissa), (uint64_t)number.exponent});
}

// Hashes one number or colour of a curve. If `exact`, every written digit counts, and not only a double's.
static Digest digest_part(const Curve *curve, int part, bool exact) {
    if (curve->kind == CURVE_LIST) {
        return digest_part(curve->keys[part].curve, 0, exact);
    }
    if (exact && curve->kind == CURVE_CONSTANT) {
        char *const digits = scalar_digits(curve->value->text, part);
        const Digest digest = digest_of_text(digits);
        free(digits);
        return digest;
    }
    if (!curve->is_animated && curve->yield != YIELDS_NUMBERS) {
        Pixel color = {0};
        curve_color(curve, 0, part, &color, &(Error){0});
        return XXH3_128bits(&color, sizeof color);
    }
    if (!curve->is_animated && !exact) {
        Wide number = {0};
        curve_number(curve, 0, part, &number, &(Error){0});
        return add_wide((Digest){0}, number);
    }
    const uint64_t manner[] = {curve->kind, curve->smooth, curve->geometric, curve->pace != NULL};
    Digest digest = add_wide(XXH3_128bits(manner, sizeof manner), curve->draw);
    digest = curve->salt ? digest_join(digest, (Digest){curve->salt, (uint64_t)part}) : digest;
    for (int i = 0; i < curve->count; i++) {
        const Key *const key = &curve->keys[i];
        digest = digest_join(digest_add(digest, (uint64_t)key->frame),
                             digest_part(key->curve, curve->kind == CURVE_POLAR ? 0 : part, exact));
    }
    return curve->share ? digest_join(digest, digest_part(curve->share, 0, false)) : digest;
}

Digest option_digest(const Option *option, const OptionValue *value) {
    if (option->provisional && !value->curve) {
        const Curve number = {CURVE_CONSTANT, YIELDS_NUMBERS, 1, .numbers = {wide_of(option->provisional)}};
        return option_digest(option, &(OptionValue){.present = true, .curve = &number});
    }
    Digest digest = {value->word, (uint64_t)value->present + (value->folder != NULL)};
    for (int part = 0; value->curve && part < value->curve->width; part++) {
        digest = digest_join(digest, digest_part(value->curve, part, option->type == OPTION_COMPLEX));
    }
    if (option->type == OPTION_EXTENT && value->curve) {
        digest = add_wide(digest, curve_least(value->curve));
    }
    return value->text && !value->folder ? digest_join(digest, digest_of_text(value->text)) : digest;
}
