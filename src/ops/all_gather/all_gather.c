#include "tilewright/ops/all_gather.h"

#include "all_gather/layout.h"
#include "base/numbers.h"
#include "ops/operands.h"
#include "ops/shards.h"

enum { MOST_CHAINS = 2 };

/* For choosing a scheme, fitted to the timing model. A multicast's path mostly goes right round the torus. */
static const double link_share = 0.945, packet_calls = 0.5, turn_calls = 6;
static const double row_ring_rounds = 1.287, column_ring_rounds = 1.198; /* of reserving a path round that ring */

/* What the first hop reaches. */
typedef enum { REACH_ROW, REACH_COLUMN, REACH_ALL } reach;

/* How two chains share the shards: to halve the turns across the lines, or those along them. */
typedef enum { ONE_CHAIN, ALTERNATE_LINES, HALVE_LINES } division;

typedef struct {
    const tw_target *target;
    const tw_rates *rates;
    tw_core_range grid;
    tw_shard shards[TW_MAX_CORES];
    uint32_t shards_count;
    const tw_paging *paging;
} gather;

/* Each chain is an all-gather of its own, of some of the shards. */
typedef struct {
    reach first_hop;
    uint32_t chains;
    uint8_t chain_of[TW_MAX_CORES];
} scheme;

typedef struct {
    all_gather_route route;
    tw_patch relayed[TW_GRID_SIDE];
} core_route;

static bool same_core(tw_core a, tw_core b) { return a.x == b.x && a.y == b.y; }

static bool inside(tw_core_range range, tw_core core) {
    return core.x >= range.start.x && core.x <= range.end.x && core.y >= range.start.y && core.y <= range.end.y;
}

static uint32_t width_of(tw_core_range range) { return range.end.x - range.start.x + 1U; }
static uint32_t height_of(tw_core_range range) { return range.end.y - range.start.y + 1U; }

static tw_core_range line_through(tw_core_range grid, reach kind, tw_core core) {
    if (kind == REACH_ROW) {
        grid.start.y = grid.end.y = core.y;
    } else if (kind == REACH_COLUMN) {
        grid.start.x = grid.end.x = core.x;
    }
    return grid;
}

static scheme scheme_of(const gather *g, reach first_hop, division how) {
    scheme s = {.first_hop = first_hop, .chains = 1};
    uint32_t lines = 0;
    for (uint32_t i = 0; i < g->shards_count && how != ONE_CHAIN; ++i) {
        const tw_core_range line = line_through(g->grid, first_hop, g->shards[i].core);
        uint32_t owners = 0;
        uint32_t earlier = 0;
        for (uint32_t other = 0; other < g->shards_count; ++other) {
            const bool beside = inside(line, g->shards[other].core);
            owners += beside;
            if (beside && other < i) {
                ++earlier;
                s.chain_of[i] = s.chain_of[other];
            }
        }
        if (how == HALVE_LINES) {
            s.chain_of[i] = 2 * earlier >= owners;
        } else if (earlier == 0) {
            s.chain_of[i] = lines++ % MOST_CHAINS;
        }
        s.chains = tw_max(s.chains, s.chain_of[i] + 1U);
    }
    return s;
}

static tw_patch patch_of(const gather *g, const tw_shard *shard) {
    const uint32_t tile_bytes = g->paging->page_bytes;
    const uint32_t step = g->paging->page_columns * tile_bytes;
    return (tw_patch){shard->rows.first * step + shard->columns.first * tile_bytes, shard->columns.count * tile_bytes,
                      shard->rows.count, step};
}

/* Rows with no gap between them go as one, in fewer packets. */
static tw_patch as_few_rows(tw_patch patch) {
    return patch.bytes == patch.step ? (tw_patch){patch.offset, patch.rows * patch.bytes, 1, 0} : patch;
}

static void append_patch(core_route *r, tw_patch patch) {
    tw_patch *last = r->route.relayed ? &r->relayed[r->route.relayed - 1] : NULL;
    if (last && last->rows == patch.rows && last->offset + last->bytes == patch.offset &&
        last->offset / patch.step == patch.offset / patch.step) {
        last->bytes += patch.bytes;
    } else if (last && last->bytes == patch.bytes && last->offset + last->rows * patch.step == patch.offset) {
        last->rows += patch.rows;
    } else {
        r->relayed[r->route.relayed++] = patch;
    }
}

/* `senders` are put in the direction of the NoC, so that a turn has a short way to the next. */
static tw_turn turn_of(const gather *g, tw_core_range range, const bool sends[TW_GRID_SIDE][TW_GRID_SIDE],
                       uint32_t chain, tw_core core) {
    const uint8_t *noc_x = g->target->noc_x;
    const uint8_t *noc_y = g->target->noc_y;
    tw_turn turn = {.low_x = noc_x[range.start.x],
                    .low_y = noc_y[range.start.y],
                    .high_x = noc_x[range.end.x],
                    .high_y = noc_y[range.end.y],
                    .cores = width_of(range) * height_of(range),
                    .turn = TW_NO_TURN};
    for (uint32_t i = 0; i < turn.cores; ++i) {
        const uint32_t n = chain == 0 ? i : turn.cores - 1 - i;
        const tw_core at = {(uint8_t)(range.start.x + n % width_of(range)),
                            (uint8_t)(range.start.y + n / width_of(range))};
        if (!sends[at.y][at.x]) {
            continue;
        }
        turn.last_x = noc_x[at.x];
        turn.last_y = noc_y[at.y];
        if (turn.senders == turn.turn + 1) {
            turn.next_x = turn.last_x;
            turn.next_y = turn.last_y;
        }
        turn.turn = same_core(at, core) ? turn.senders : turn.turn;
        ++turn.senders;
    }
    return turn;
}

static core_route route_of(const gather *g, const scheme *s, uint32_t chain, tw_core core) {
    const tw_core_range along = line_through(g->grid, s->first_hop, core);
    const tw_core_range across = line_through(g->grid, s->first_hop == REACH_ROW ? REACH_COLUMN : REACH_ROW, core);
    const bool relays = s->first_hop != REACH_ALL && !same_core(across.start, across.end);
    bool owns[TW_GRID_SIDE][TW_GRID_SIDE] = {0};
    bool holds[TW_GRID_SIDE][TW_GRID_SIDE] = {0};
    core_route r = {.route.shard_step = g->paging->shard_page_columns * g->paging->page_bytes};
    for (uint32_t i = 0; i < g->shards_count; ++i) {
        const tw_core owner = g->shards[i].core;
        const tw_patch patch = patch_of(g, &g->shards[i]);
        if (s->chain_of[i] != chain) {
            continue;
        }
        owns[owner.y][owner.x] = true;
        if (same_core(owner, core)) {
            r.route.own = patch.bytes == r.route.shard_step ? as_few_rows(patch) : patch;
        }
        holds[s->first_hop == REACH_ROW ? owner.y : core.y][s->first_hop == REACH_ROW ? core.x : owner.x] = relays;
        if (relays && inside(along, owner)) {
            append_patch(&r, patch);
        }
    }
    for (uint32_t i = 0; i < r.route.relayed; ++i) {
        r.relayed[i] = as_few_rows(r.relayed[i]);
    }
    r.route.along = turn_of(g, along, owns, chain, core);
    r.route.across = turn_of(g, across, holds, chain, core);
    return r;
}

static uint32_t patch_cycles(const tw_rates *rates, const tw_turn *turn, tw_patch patch) {
    const uint32_t packets = tw_divide_up(patch.bytes, (uint32_t)rates->packet_bytes);
    const uint32_t streaming = patch.bytes / (uint32_t)(link_share * rates->link_rate);
    return patch.rows * (streaming + packets * ((uint32_t)(packet_calls * rates->call) + turn->cores / 2));
}

static uint32_t turn_cycles(const tw_rates *rates, const tw_turn *turn) {
    const double hops = (turn->high_x > turn->low_x ? row_ring_rounds * rates->ring_x : 0) +
                        (turn->high_y > turn->low_y ? column_ring_rounds * rates->ring_y : 0);
    return (uint32_t)(turn_calls * rates->call + hops * rates->reserve_per_hop);
}

/* The slowest line's first hop, then every turn across the lines. */
static uint32_t chain_cycles(const gather *g, const scheme *s, uint32_t chain) {
    uint32_t line_cycles[TW_GRID_SIDE] = {0};
    uint32_t along = 0;
    uint32_t across = 0;
    for (uint32_t i = 0; i < g->shards_count; ++i) {
        const tw_core owner = g->shards[i].core;
        if (s->chain_of[i] != chain) {
            continue;
        }
        const core_route r = route_of(g, s, chain, owner);
        const tw_core corner = line_through(g->grid, s->first_hop, owner).start;
        uint32_t *line = &line_cycles[s->first_hop == REACH_ROW ? corner.y : corner.x];
        *line += turn_cycles(g->rates, &r.route.along) + patch_cycles(g->rates, &r.route.along, r.route.own);
        along = tw_max(along, *line);
        for (uint32_t p = 0; p < r.route.relayed && r.route.along.turn == 0; ++p) {
            across += (p == 0 ? turn_cycles(g->rates, &r.route.across) : 0) +
                      patch_cycles(g->rates, &r.route.across, r.relayed[p]);
        }
    }
    return along + across;
}

static scheme fastest_scheme(const gather *g, tw_all_gather_strategy strategy) {
    scheme best = {0};
    uint32_t best_cycles = UINT32_MAX;
    for (reach first_hop = REACH_ROW; first_hop <= REACH_ALL; ++first_hop) {
        if (strategy != TW_ALL_GATHER_AUTO && (first_hop == REACH_ALL) != (strategy == TW_ALL_GATHER_DIRECT)) {
            continue;
        }
        const bool single = strategy == TW_ALL_GATHER_TWO_HOP;
        for (division how = single ? ONE_CHAIN : ALTERNATE_LINES; how <= (single ? ONE_CHAIN : HALVE_LINES); ++how) {
            const scheme s = scheme_of(g, first_hop, how);
            const uint32_t cycles = tw_max(chain_cycles(g, &s, 0), chain_cycles(g, &s, 1));
            if (cycles < best_cycles) {
                best = s;
                best_cycles = cycles;
            }
        }
    }
    return best;
}

static void add_chain(tw_builder *builder, const gather *g, const scheme *s, uint32_t chain) {
    const tw_core_set cores = {1, {g->grid}};
    tw_kernel_draft *kernel =
        (chain == 0 ? tw_add_reader : tw_add_writer)(builder, "all_gather/chain.cpp", &cores, (tw_words){0});
    tw_pass_tensor(builder, kernel, &builder->operands[0]);
    tw_pass_tensor(builder, kernel, &builder->operands[1]);
    for (uint32_t i = 0; i < TW_TWO_HOP_SEMAPHORES; ++i) {
        tw_add_semaphore(builder, &cores, chain * TW_TWO_HOP_SEMAPHORES + i, 0);
    }
    tw_core listed[TW_MAX_CORES];
    const uint32_t count = tw_core_set_list(&cores, true, listed);
    for (uint32_t n = 0; n < count; ++n) {
        const core_route r = route_of(g, s, chain, listed[n]);
        tw_pass_to_core(builder, kernel, listed[n], TW_WORDS(r));
    }
}

static tw_core_range take_grid(tw_builder *builder, const tw_core_set *cores) {
    const tw_target *target = builder->target;
    const tw_core_range whole = {{0, 0}, {(uint8_t)(target->grid_x - 1), (uint8_t)(target->grid_y - 1)}};
    if (!cores || !tw_require(builder, cores->count > 0, "cores is empty; it must be a rectangle")) {
        return whole;
    }
    const tw_core_range bounds = tw_core_set_bounds(cores);
    tw_require(builder, inside(whole, bounds.end), "cores reaches (%u,%u); the grid is %u x %u", bounds.end.x,
               bounds.end.y, target->grid_x, target->grid_y);
    tw_require(builder, tw_core_set_size(cores) == width_of(bounds) * height_of(bounds), "cores must be a rectangle");
    return bounds;
}

static void add_copies(tw_builder *builder, const tw_operand *x, tw_core_range grid, tw_destination destination) {
    tw_tensor_spec spec = {.rank = tw_max(x->spec.rank, 2) + 1, .dtype = x->spec.dtype};
    spec.shape[0] = width_of(grid) * height_of(grid);
    for (uint32_t back = 0; back + 1 < spec.rank; ++back) {
        spec.shape[spec.rank - 1 - back] = tw_dimension(x, back);
    }
    spec.memory = (tw_memory_config){.buffer = TW_L1,
                                     .layout = TW_HEIGHT_SHARDED,
                                     .shard_height = x->paging.page_rows * TW_TILE,
                                     .shard_width = x->paging.page_columns * TW_TILE,
                                     .shard_grid = {1, {grid}}};
    const uint64_t bytes = (uint64_t)x->paging.page_rows * x->paging.page_columns * x->paging.page_bytes;
    tw_require_l1(builder, destination.existing ? 0 : bytes, "a copy of x");
    const tw_operand *y = tw_add_output(builder, "y", &spec, destination);
    spec.memory.shards_by_columns = y->spec.memory.shards_by_columns;
    tw_require(builder, tw_same_memory(&y->spec.memory, &spec.memory),
               "%s must be height sharded in L1 over cores, in shards of %u x %u", y->name, spec.memory.shard_height,
               spec.memory.shard_width);
}

static void plan_all_gather(tw_builder *builder, const tw_all_gather_args *args) {
    const tw_operand *x = tw_add_input(builder, "x", args->x);
    tw_require(builder, tw_is_sharded_in_l1(x), "x must be sharded in L1");
    tw_require(builder, x->spec.rank < TW_MAX_RANK, "x has %u dimensions; the limit is %d", x->spec.rank,
               TW_MAX_RANK - 1);
    tw_require(builder, args->strategy <= TW_ALL_GATHER_DIRECT, "strategy %d is none of the four", args->strategy);
    gather g = {.target = builder->target,
                .rates = &builder->rates,
                .grid = take_grid(builder, args->cores),
                .paging = &x->paging};
    if (!tw_planning(builder)) {
        return;
    }
    g.shards_count = tw_list_shards(x, g.shards);
    for (const tw_shard *shard = g.shards; shard < g.shards + g.shards_count; ++shard) {
        tw_require(builder, inside(g.grid, shard->core), "cores must include every owner of x, and lacks (%u,%u)",
                   shard->core.x, shard->core.y);
    }
    add_copies(builder, x, g.grid, args->y);
    if (!tw_planning(builder)) {
        return;
    }
    const scheme s = fastest_scheme(&g, args->strategy);
    for (uint32_t chain = 0; chain < s.chains; ++chain) {
        add_chain(builder, &g, &s, chain);
    }
}

tw_status tw_op_all_gather(const tw_all_gather_args *args, const tw_target *target, tw_plan **plan, tw_error *error) {
    tw_builder builder;
    tw_begin_plan(&builder, "all_gather", target, error);
    plan_all_gather(&builder, args);
    return tw_finish_plan(&builder, plan);
}
