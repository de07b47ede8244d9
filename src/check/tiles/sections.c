#include "check/tiles/sections.h"

#include <string.h>

#include "check/memory/propagation.h"
#include "check/order/cb_history.h"
#include "check/order/handovers.h"
#include "check/rules/compute.h"
#include "check/rules/packer_modes.h"
#include "check/tiles/jobs.h"
#include "tile/formats/vector_words.h"

enum { KEPT_OPERANDS = 8, KEPT_RESULTS = 4, FACE = TW_TILE / 2 };
enum { COMMIT_CHANNEL = TW_FIRST_SEMAPHORE_CHANNEL + 2 }; /* the posts of Dest's semaphore */

/* Unpacks of one tile into one Src. */
typedef struct {
    uint32_t first, last; /* their signals */
    uint32_t address;     /* of the tile, or 0 if what the Src gets is not simply a tile */
    uint32_t popped;      /* of its CB so far, which tells the tiles at one address apart */
    tw_dtype dtype;
    bool has_values, is_rearranged;
    tw_mask nonzero;
    tw_tile_state state;
} operand;

typedef struct {
    uint32_t commit; /* its signal */
    bool has_values, has_fp32_dest;
    tw_mask nonzero;
    tw_tile_state state;
} result;

typedef struct tw_sections {
    operand operands[2][KEPT_OPERANDS];
    uint32_t operand_counts[2];
    uint32_t unpacks, spent_before, spent; /* signals of the operand channel in this launch */
    uint32_t earlier_unpacks;

    uint32_t word; /* of math's section, or 0 while it has none */
    tw_call_site site;
    bool has_fp32_dest, is_in_doubt, has_function, has_other_vector_work;

    result results[KEPT_RESULTS];
    result *awaited;      /* by pack; NULL once there is doubt */
    uint32_t packed_tile; /* the address that it goes to, or 0 */
    bool is_unmasked;     /* the latest pack was */
} tw_sections;

static tw_sections *sections_of(tw_check *check, uint32_t core) {
    tw_core_compute *compute = tw_check_knows(check, TW_KNOWS_TENSORS) ? tw_compute_of(check, core) : NULL;
    return compute ? TW_STATE_IN(check, compute->sections) : NULL;
}

/* The address of the tile that holds all the work's bytes, or 0. */
static uint32_t tile_of(const tw_check *check, uint32_t core, const tw_work_event *work, uint32_t cb) {
    const tw_cb_info *info = cb == TW_NO_CB ? NULL : &check->info->cores[core].cbs[cb];
    if (!info || !work->is_whole_tile || info->page_bytes != tw_tile_bytes(work->dtype)) {
        return 0;
    }
    const uint32_t offset = (work->address - info->address) % info->page_bytes;
    const uint32_t tile = work->address - offset;
    const bool is_within = offset + work->bytes <= info->page_bytes && tile + info->page_bytes <= TW_L1_BYTES;
    return is_within ? tile : 0;
}

static bool is_tainted(const tw_tile_state *state) { return state->elements.planes || state->cut_at.stack; }

static operand *latest_operand(tw_sections *sections, tw_src src) {
    return &sections->operands[src][sections->operand_counts[src] % KEPT_OPERANDS];
}

/* Gives all bits that are set in some fp32 element. */
static uint32_t read_values(tw_check *check, uint32_t core, operand *tile) {
    const uint32_t bytes = tile->dtype == TW_FLOAT32 ? 4 : 2;
    uint32_t all = 0;
    if (tile->has_values || !tile->address || (tile->dtype != TW_FLOAT32 && tile->dtype != TW_BFLOAT16)) {
        return 0;
    }
    const uint8_t *at = check->chip->l1(check->chip, core, tile->address, TW_TILE * TW_TILE * bytes);
    tile->has_values = true;
    tile->nonzero = tw_no_elements;
    for (uint32_t i = 0; i < TW_TILE * TW_TILE; i++, at += bytes) {
        uint16_t halves[2] = {0};
        memcpy(&halves[0], at, sizeof *halves);
        memcpy(&halves[1], at + bytes - sizeof *halves, sizeof *halves);
        const uint32_t face = i / (FACE * FACE);
        tile->nonzero.rows[face / 2 * FACE + i / FACE % FACE] |= (uint32_t)((halves[1] & 0x7F80) != 0)
                                                                 << (face % 2 * FACE + i % FACE);
        all |= halves[0];
    }
    return all;
}

static void read_operand(tw_check *check, const tw_access_point *point, const tw_work_event *work, operand *tile) {
    const tw_access_point start = {point->access, point->memory, tile->address, false};
    tw_find_tainted_ranges(check, &start, tw_tile_bytes(tile->dtype));
    tw_taint_tile_from_ranges(check, 0, (tw_tile_storage){tile->dtype, false}, &tile->state.elements);
    if (tile->dtype == TW_FLOAT32 && work->src == TW_SRC_A && !work->is_rearranged &&
        check->cores[point->memory].compute->math_init <= TW_MATRIX_COPY &&
        read_values(check, point->memory, tile) & (work->has_fp32_dest ? 0x1FFFU : 0xFFFFU)) {
        tile->state.cut_at = point->access->site;
    }
}

void tw_section_unpacks(tw_check *check, const tw_access_point *point, const tw_work_event *work, uint32_t cb) {
    tw_sections *sections = sections_of(check, point->memory);
    if (!sections) {
        return;
    }
    const uint32_t address = tile_of(check, point->memory, work, cb);
    const tw_cb_history *history = address ? check->cores[point->memory].cbs[cb] : NULL;
    const uint32_t popped = history ? history->ends[TW_FRONT].total : 0;
    operand *tile = latest_operand(sections, work->src);
    if (tile->address != address || tile->popped != popped || tile->last <= sections->spent_before) {
        sections->operand_counts[work->src]++;
        tile = latest_operand(sections, work->src);
        tile->first = sections->unpacks + 1;
        tile->address = address;
        tile->popped = popped;
        tile->dtype = work->dtype;
        tile->has_values = tile->is_rearranged = false;
        tile->state.elements.planes = 0;
        tile->state.cut_at = TW_NOWHERE;
        if (address) {
            read_operand(check, point, work, tile);
        }
    }
    tile->last = sections->unpacks + 1;
    tile->is_rearranged |= work->is_rearranged;
    sections->has_fp32_dest = work->has_fp32_dest;

    /* The other operand of the same call is still in L1. */
    operand *other = latest_operand(sections, !work->src);
    const bool is_paired = other->last == sections->unpacks;
    const bool may_be_masked = check->cores[point->memory].compute->pack_mask_site.stack && !sections->is_unmasked;
    if (may_be_masked || tile->state.elements.planes || (is_paired && other->state.elements.planes)) {
        read_values(check, point->memory, tile);
        if (is_paired) {
            read_values(check, point->memory, other);
        }
    }
}

void tw_section_operates(tw_check *check, const tw_processor_state *processor, const tw_operation_event *operation) {
    tw_sections *sections =
        operation->unit == TW_PACKER && !operation->is_unnamed ? NULL : sections_of(check, processor->core);
    if (!sections) {
        return;
    }
    if (processor->kind != TW_MATH) {
        sections->awaited = NULL;
    } else if (operation->is_unnamed) {
        sections->is_in_doubt |= tw_holds_dest(check, processor);
    } else if (operation->unit == TW_VECTOR_UNIT) {
        const bool is_function =
            operation->word != TW_UNKNOWN_WORD && tw_vector_describe(operation->word).operands == 1;
        sections->has_function = true;
        sections->has_other_vector_work |= !is_function;
    } else if (sections->word || sections->has_function || operation->word == TW_UNKNOWN_WORD ||
               (TW_MATRIX_OP_OF(operation->word) >= TW_MATRIX_SUM && !operation->reduced)) {
        sections->is_in_doubt = true;
    } else {
        sections->word = TW_MATRIX_WORD(operation->word, operation->reduced, 0, 0);
        sections->site = tw_call_site_of(check, processor);
    }
}

/* NULL unless the section has used just one. A reduction turns its data by itself. */
static const operand *sole_operand(const tw_sections *sections, tw_src src) {
    const bool reduces = TW_MATRIX_OP_OF(sections->word) >= TW_MATRIX_SUM;
    const operand *found = NULL;
    for (const operand *tile = sections->operands[src]; tile < sections->operands[src] + KEPT_OPERANDS; tile++) {
        if (tile->last > sections->spent_before && tile->first <= sections->spent) {
            if (found || !tile->address || (tile->is_rearranged && !reduces)) {
                return NULL;
            }
            found = tile;
        }
    }
    return found;
}

static void take_result(const tw_sections *sections, const tw_tile_state *dest, const tw_mask *values, bool has_values,
                        result *made) {
    const tw_matrix_op op = TW_MATRIX_OP_OF(sections->word);
    made->state = *dest;
    made->state.elements.planes = sections->has_other_vector_work ? 0 : dest->elements.planes;
    made->has_values = has_values && !sections->has_function && op <= TW_MATRIX_MULTIPLY; /* or about so */
    tw_mask b = values[TW_SRC_B];
    tw_broadcast_mask(&b, TW_MATRIX_AXIS_OF(sections->word));
    TW_EACH_ROW(made->nonzero,
                op == TW_MATRIX_MULTIPLY ? values[TW_SRC_A].rows[r] & b.rows[r] : values[TW_SRC_A].rows[r] | b.rows[r])
}

static void find_result(tw_check *check, const tw_processor_state *processor, const tw_sections *sections,
                        result *made) {
    tw_register_taint *registers = &check->cores[processor->core].compute->registers;
    const operand *tiles[2] = {0};
    bool has_values = true;
    bool has_taint = false;
    for (tw_src src = TW_SRC_A; src <= TW_SRC_B; src++) {
        if (tw_reads_bank(sections->word, src)) {
            tiles[src] = sole_operand(sections, src);
            if (!tiles[src]) {
                return;
            }
            has_values &= tiles[src]->has_values;
            has_taint |= is_tainted(&tiles[src]->state);
        }
    }
    if (!has_values && (!has_taint || TW_MATRIX_OP_OF(sections->word) != TW_MATRIX_COPY)) {
        return;
    }
    tw_mask values[TW_IN_DEST + 1] = {0};
    for (tw_src src = TW_SRC_A; src <= TW_SRC_B; src++) {
        if (tiles[src]) {
            registers->src[src][0] = tiles[src]->state;
            values[src] = tiles[src]->nonzero;
        }
    }
    tw_clear_dest(registers, 0, 1);
    tw_follow_matrix_job(&(tw_job_context){check, processor, values}, registers,
                         &(tw_matrix_job){.word = sections->word});
    if (!tw_has_plane(&registers->src[TW_SRC_A][0].elements, TW_SUMMED)) {
        registers->dest->elements.summed_at = sections->site;
    }
    take_result(sections, registers->dest, values, has_values, made);
}

static void commit(tw_check *check, const tw_processor_state *processor, tw_sections *sections,
                   const tw_signal_event *signal) {
    result *made = &sections->results[signal->number % KEPT_RESULTS];
    made->commit = signal->number;
    made->has_values = false;
    made->has_fp32_dest = sections->has_fp32_dest;
    made->state.elements.planes = 0;
    made->state.cut_at = TW_NOWHERE;
    if (sections->word && !sections->is_in_doubt) {
        find_result(check, processor, sections, made);
    }
    sections->spent_before = sections->spent;
    sections->word = 0;
    sections->is_in_doubt = sections->has_function = sections->has_other_vector_work = false;
}

static void count_unpacks(tw_sections *sections, uint32_t number, bool are_spent) {
    if (!are_spent) {
        sections->earlier_unpacks = number - ++sections->unpacks;
    } else if (number - sections->earlier_unpacks <= sections->unpacks) {
        sections->spent = number - sections->earlier_unpacks;
    }
}

void tw_section_signals(tw_check *check, const tw_processor_state *processor, const tw_signal_event *signal,
                        bool is_awaited) {
    tw_sections *sections = sections_of(check, processor->core);
    if (!sections) {
        return;
    }
    if (signal->channel == TW_OPERAND_CHANNEL) {
        count_unpacks(sections, signal->number, is_awaited);
    } else if (signal->channel != COMMIT_CHANNEL) {
        sections->is_in_doubt |= processor->kind == TW_MATH && !is_awaited; /* a tile goes straight to Dest */
    } else if (processor->kind == TW_MATH && !is_awaited) {
        commit(check, processor, sections, signal);
    } else if (processor->kind == TW_PACK && is_awaited) {
        result *made = &sections->results[signal->number % KEPT_RESULTS];
        sections->awaited = made->commit == signal->number ? made : NULL;
        sections->packed_tile = 0;
    }
}

static void begin_pack(tw_check *check, const tw_access_point *point, const tw_work_event *work, uint32_t cb,
                       result *made) {
    tw_core_compute *compute = check->cores[point->memory].compute;
    const tw_job job = {.fp32_dest = made->has_fp32_dest, .pack = {.dtype = work->dtype, .mask = compute->pack_mask}};
    if (work->is_masked && made->has_values && compute->pack_mask) {
        const tw_mask values[] = {[TW_IN_DEST] = made->nonzero};
        compute->registers.dest->reductions = 0;
        tw_apply_pack_mask(&(tw_job_context){check, tw_state_of(check, point->access->site.processor), values},
                           point->access->site, &job.pack, &made->state.elements);
    } else if (work->is_masked && !made->state.reductions) {
        made->state.elements.planes = 0;
    }
    tw_check_precision(check, point->access->site, made->state.cut_at, &(tw_job_event){.job = &job, .cb = cb});
}

tw_taint_label tw_section_packs(tw_check *check, const tw_access_point *point, const tw_work_event *work, uint32_t cb) {
    tw_sections *sections = sections_of(check, point->memory);
    if (!sections) {
        return (tw_taint_label){0};
    }
    sections->is_unmasked = !work->is_masked;
    result *made = sections->awaited;
    const uint32_t tile = made && !work->accumulates ? tile_of(check, point->memory, work, cb) : 0;
    if (!tile || (sections->packed_tile && sections->packed_tile != tile)) {
        sections->awaited = NULL;
        return (tw_taint_label){0};
    }
    if (!sections->packed_tile) {
        sections->packed_tile = tile;
        begin_pack(check, point, work, cb, made);
    }
    const uint32_t taint = tw_taint_of_tile(check, &made->state.elements, (tw_tile_storage){work->dtype, false});
    return (tw_taint_label){(uint16_t)taint, (uint16_t)(taint ? tile % TW_BUCKET_BYTES : 0)};
}
