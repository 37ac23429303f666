#include "pipeline/plan/workload.h"

// Of an H100.
enum { MULTIPROCESSORS = 132, DOUBLE_RATIO = 2 };
static const double DOUBLES_A_SECOND = 16.7e12;
// For a stage that gives no estimate: a few dozen operations on each pixel.
static const Cost SIMPLE = {.core_ns = 12, .grain = 1 << 14, .gpu_ns = 0.02, .gpu_doubles = 40};
static const double LAUNCH_NS = 5000;
// A run that stops when it repeats is taken to end by this frame.
enum { LIKELY_END = 5000 };

// The mean over the first, the middle and the last frame, if they differ.
static Cost cost_of(Node *node, Need need) {
    if (!node->stage->cost) {
        return SIMPLE;
    }
    const int count = node->moving ? MIN(3, need.last - need.first + 1) : 1;
    Cost mean = {0};
    for (int i = 0; i < count; i++) {
        node_seek(node, need.first + (need.last - need.first) / 2 * i);
        const Cost one = node->stage->cost(&node->task);
        mean = (Cost){mean.core_ns + one.core_ns / count, one.grain, mean.gpu_ns + one.gpu_ns / count,
                      mean.gpu_doubles + one.gpu_doubles / count, one.launch_ns};
    }
    node_seek(node, 0);
    return mean;
}

// The node works `times` over, in so many launches.
static void add_node(Workload *workload, Node *node, Need need, double times, double launches, int threads) {
    const Cost cost = cost_of(node, need);
    const bool is_array = buffer_kind(node->task.outputs) == KIND_ARRAY;
    const double area =
        is_array ? (double)rect_area(rect_of(node->task.inputs[0].size)) / 256 : (double)rect_area(node->rect);
    const double filling = 1e-9 * times * area * cost.gpu_ns;
    workload->cpu_seconds += 1e-9 * times * area * cost.core_ns / real_clamp(area / cost.grain, 1, threads);
    workload->gpu_seconds += filling;
    workload->gpu_doubles += times * area * cost.gpu_doubles;
    workload->launch_seconds += MAX(0, 1e-9 * times * cost.launch_ns - filling) + 1e-9 * launches * LAUNCH_NS;
}

// Each node's rectangle when everything is due at once.
static void set_typical_regions(Plan *plan) {
    plan->strips = 1;
    for (int i = 0; i < plan->count; i++) {
        Node *const node = plan->order[i];
        node->due = node->gathered_port >= 0 ? 1U << node->gathered_port : node_root_ports(node);
        node->ready = node->kept = false;
    }
    plan_regions(plan, 0, 0);
}

Workload plan_workload(Plan *plan, const Need *needs, int threads) {
    Workload workload = {0};
    Pool pool = {0};
    double *const reads = pool_take(&pool, (size_t)plan->count * sizeof *reads);
    int last = plan->frames - 1;
    for (int i = 0; i < plan->count; i++) {
        last = plan->order[i]->role == ROLE_MONITOR ? MIN(last, (needs ? needs[i].first : 0) + LIKELY_END) : last;
    }
    set_typical_regions(plan);
    for (int i = plan->count - 1; i >= 0; i--) {
        Node *const node = plan->order[i];
        Need need = needs ? needs[i] : (Need){0, last, 0};
        if (!need_is_any(need)) {
            continue;
        }
        need.last = MAX(need.first, MIN(need.last, last));
        const double frames = need.last - need.first + 1;
        double times = !node->root ? reads[i] : node->every == EVERY_LAST ? 1 : ceil(frames / (double)node->every);
        times = node->moves || node->root ? times : 1;
        if (node->role == ROLE_SIMULATION) {
            const uint64_t end = clock_step(node_own_clock(node), need.last);
            const double steps = (double)(end - MIN(need.step, end));
            add_node(&workload, node, need, steps, node_is_driven(node) ? steps : node->moving ? frames : 1, threads);
            times = node_is_driven(node) ? steps : 1;
        } else if (!node_reads_rows(node)) {
            add_node(&workload, node, need, times, times, threads);
        }
        for (int slot = 0; slot < MAX_INPUTS; slot++) {
            double *const input = node->inputs[slot].node ? &reads[node->inputs[slot].node->index] : &times;
            *input = MAX(*input, times);
        }
    }
    pool_free(&pool);
    return workload;
}

double workload_gpu_seconds(Workload workload, const Device *gpu) {
    const double slower = gpu ? (double)MULTIPROCESSORS / gpu->multiprocessors : 1;
    const double doubles =
        workload.gpu_doubles / DOUBLES_A_SECOND * (gpu ? (double)gpu->double_ratio / DOUBLE_RATIO : 1);
    return workload.launch_seconds + slower * MAX(workload.gpu_seconds, doubles);
}
