#include "check/rules/results.h"

#include <string.h>

#include "base/numbers.h"
#include "check/explain/names.h"
#include "check/explain/reporter.h"
#include "check/memory/propagation.h"
#include "check/memory/races.h"
#include "check/rules/formats.h"
#include "check/rules/packer_modes.h"

enum { FACE = 16, EXPONENT_BYTES = 64, BUCKETS_AHEAD = 8 };

/* The tainted bytes of one span within one page. */
typedef struct {
    const tw_known_tensor *tensor;
    tw_access_point write;
    uint32_t page, page_start, end;
    tw_taint_label label;
} patch;

static void report_undefined(tw_check *check, const patch *p, tw_taint_origin source) {
    if (source.mask_site.stack) {
        tw_report_masked(check, source, p->tensor->label);
        return;
    }
    TW_ERROR_AT(check, UNINITIALISED, source.site, p->write.access->site,
                .message = tw_say(check, "bytes of %s that nothing wrote reach %s page %u",
                                  tw_name_place(check, source.memory, source.address), p->tensor->label, p->page),
                .help = "write or zero all that is read: a CB starts with what an earlier program left there",
                .first = "reads them first", .second = tw_name_access(check, &p->write));
}

static void report_swallowed(tw_check *check, const patch *p, tw_call_site site) {
    TW_WARNING_AT(
        check, NON_FINITE, site, p->write.access->site,
        .message =
            tw_say(check, "a NaN or an infinity enters the matrix unit, and reaches %s page %u as an ordinary number",
                   p->tensor->label, p->page),
        .help = "the matrix unit takes their bits for a large number: keep them out of its operands",
        .first = "computes with it", .second = tw_name_access(check, &p->write));
}

static bool is_zero(tw_check *check, const patch *p, uint32_t row, uint32_t column) {
    const uint32_t memory = p->write.memory;
    const uint32_t tile_bytes = p->tensor->paging.page_bytes;
    const uint32_t header = tile_bytes % (TW_TILE * FACE) ? EXPONENT_BYTES : 0;
    const uint32_t bits = (tile_bytes - header) * 8 / (TW_TILE * TW_TILE);
    const uint32_t element = (row / FACE * 2 + column / FACE) * FACE * FACE + row % FACE * FACE + column % FACE;
    const uint8_t *bytes = tw_buffer_of(memory) == TW_L1
                               ? check->chip->l1(check->chip, memory, 0, p->page_start + tile_bytes)
                               : check->chip->dram(check->chip, memory - TW_FIRST_BANK, p->page_start + tile_bytes);
    uint32_t value = 0;
    if (bytes) {
        memcpy(&value, bytes + p->page_start + header + element * bits / 8, tw_divide_up(bits, 8));
    }
    return (value >> element * bits % 8 & ((1U << (bits - 1)) - 1)) == 0;
}

/* A sum that has been masked since is harmless. */
static void judge_sums(tw_check *check, const patch *p, const tw_tile_taint *elements) {
    for (uint32_t row = 0; row < TW_TILE; row++) {
        for (uint32_t bits = elements->masks[TW_SUMMED].rows[row]; bits; bits &= bits - 1) {
            if (!is_zero(check, p, row, (uint32_t)__builtin_ctz(bits))) {
                TW_WARNING_AT(
                    check, UNINITIALISED, elements->summed_at, p->write.access->site,
                    .message = tw_say(check, "a value computed from a tensor's padding is summed into %s page %u",
                                      p->tensor->label, p->page),
                    .help = "mask the padding before the sum: operations such as exp and subtract make it non-zero",
                    .first = "adds it in", .second = tw_name_access(check, &p->write));
                return;
            }
        }
    }
}

static void judge_tile(tw_check *check, const patch *p, tw_page_extent logical) {
    const tw_tainted_range range = {p->write.address - p->page_start, p->end - p->page_start, p->label.taint,
                                    (p->label.anchor - p->page_start) % TW_BUCKET_BYTES};
    const tw_mask kept = tw_corner_mask(logical.rows, logical.columns);
    tw_tile_taint elements = {0};
    tw_taint_tile_from_range(check, &range, 0, (tw_tile_storage){p->tensor->dtype, false}, &elements);
    tw_keep_tile_taint(&elements, &kept);
    if (tw_has_plane(&elements, TW_UNDEFINED)) {
        report_undefined(check, p, elements.undefined_from);
    } else if (tw_has_plane(&elements, TW_SUMMED)) {
        judge_sums(check, p, &elements);
    }
    if (tw_has_plane(&elements, TW_SWALLOWED)) {
        report_swallowed(check, p, elements.swallowed_at);
    }
}

/* A span is no longer than a tile of words. */
static void judge_row(tw_check *check, const patch *p, tw_page_extent logical) {
    const uint32_t element_bytes = tw_element_bytes(p->tensor->dtype);
    const uint32_t end = tw_min(p->end, p->page_start + logical.columns * element_bytes);
    const tw_tile_storage storage = {p->tensor->dtype, true};
    for (uint32_t start = p->write.address; start < end; start += tw_tile_bytes(storage.dtype)) {
        const tw_tainted_range range = {0, end - start, p->label.taint, (p->label.anchor - start) % TW_BUCKET_BYTES};
        tw_tile_taint elements = {0};
        tw_taint_tile_from_range(check, &range, 0, storage, &elements);
        if (tw_has_plane(&elements, TW_UNDEFINED)) {
            report_undefined(check, p, elements.undefined_from);
        }
        if (tw_has_plane(&elements, TW_SWALLOWED)) {
            report_swallowed(check, p, elements.swallowed_at);
        }
    }
}

static bool is_harmful(const tw_check *check, tw_taint_label label) {
    const tw_taint *taint = label.taint ? tw_taint_of(check, label.taint) : NULL;
    return taint && (taint->kind == TW_TAINT_UNDEFINED || (taint->elements.planes & ~(1U << TW_PADDING)));
}

static void conclude_span(tw_check *check, const tw_bucket *bucket, const tw_span *span, bool judge) {
    const uint32_t limit = tw_bucket_address(bucket) + span->end;
    const bool judges_taint = judge && is_harmful(check, span->label);
    for (uint32_t address = tw_span_address(bucket, span); address < limit;) {
        tw_known_tensor *tensor = tw_tensor_at(check->tensors, tw_buffer_of(bucket->memory), address);
        if (!tensor || tensor->is_opaque) {
            return;
        }
        const uint32_t start = tw_tensor_page_start(tensor, address);
        const patch p = {.tensor = tensor,
                         .write = {span->writer, bucket->memory, address, true},
                         .page = tw_tensor_page_at(tensor, bucket->memory, address),
                         .page_start = start,
                         .end = tw_min(limit, start + tensor->paging.aligned_page_bytes),
                         .label = span->label};
        tw_tensor_mark_written(tensor, p.page);
        if (judge && p.page != TW_NO_PAGE) {
            tw_check_result_format(check, tensor, span);
        }
        if (judges_taint && p.page != TW_NO_PAGE) {
            (tensor->is_tiled ? judge_tile : judge_row)(check, &p, tw_tensor_page_extent(tensor, p.page));
        }
        address = p.end;
    }
}

void tw_conclude_results(tw_check *check, bool judge) {
    tw_bucket *const *buckets = check->shadow->buckets.items;
    for (size_t index = check->shadow->buckets.count; index--;) {
        const tw_bucket *bucket = buckets[index];
        /* They and their writers have long left the cache. */
        __builtin_prefetch(buckets[index - tw_min64(index, 2 * BUCKETS_AHEAD)]);
        tw_prefetch_lines(buckets[index - tw_min64(index, BUCKETS_AHEAD)]->spans->writer, sizeof(tw_access));
        for (uint32_t i = 0; i < bucket->count; i++) {
            if (bucket->spans[i].writer) {
                conclude_span(check, bucket, &bucket->spans[i], judge);
            }
        }
    }
}
