// Migrates from format 2 to 3. In format 2, `iterations` defaulted to a location file's number, or else to 256, and
// a `formula` ran in doubles.
#include "pipeline/config/migrations/migration.h"

bool migrate_format_2_fractals(const Migration *migration) {
    put_default(migration, "iterations", stated(migration, "location") ? "location" : "256");
    if (is_type(migration->stage, "formula")) {
        put_default(migration, "precision", "double");
    }
    return true;
}
