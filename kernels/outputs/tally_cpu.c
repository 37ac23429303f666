#include "kernels/outputs/tally.h"

void ON_UNIT(tally)(Device *device, const TallyJob *job, Tally *tally) {
    const Rect rect = job->cells.rect;
#pragma omp parallel num_threads(threads_for(device, rect_area(rect) / 32))
    {
        Tally sum = {0};
#pragma omp for nowait
        for (int y = 0; y < rect.height; y++) {
            for (int word = 0; word < cells_words(rect.width); word += TALLY_GROUP) {
                tally_group(job, word, y, &sum);
            }
        }
#pragma omp critical
        *tally = (Tally){tally->population + sum.population,
                         tally->bonds + sum.bonds,
                         {tally->hash[0] + sum.hash[0], tally->hash[1] + sum.hash[1]},
                         tally->dying + sum.dying};
    }
}
