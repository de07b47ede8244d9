#include "report/l1_map.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "base/numbers.h"
#include "base/text_stream.h"
#include "report/profile/recording.h"

enum { FIXED_REGIONS = 4 }; /* firmware, kernels, the small region and the last gap */

bool tw_l1_map_add_tensor(tw_l1_map *map, uint32_t number, const tw_tensor_spec *spec, uint32_t address, uint32_t bytes,
                          const uint8_t *cores, uint32_t cores_count) {
    tw_l1_claim *claim = TW_LIST_ADD(&map->claims);
    if (!claim) {
        return false;
    }
    *claim = (tw_l1_claim){.kind = TW_REGION_TENSOR,
                           .number = number,
                           .address = address,
                           .bytes = bytes,
                           .dtype = spec->dtype,
                           .rank = spec->rank};
    memcpy(claim->shape, spec->shape, sizeof claim->shape);
    for (uint32_t i = 0; i < cores_count; i++) {
        tw_claim_core(claim, cores[i]);
    }
    return true;
}

const char *tw_region_kind_name(tw_region_kind kind) {
    static const char *const names[] = {"firmware",         "kernels",      "CB",    "tensor",
                                        "tensor elsewhere", "CB in tensor", "small", "free"};
    return names[kind];
}

__attribute__((format(printf, 2, 3))) static void extend_name(tw_region *region, const char *format, ...) {
    const size_t used = strlen(region->name);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(region->name + used, sizeof region->name - used, format, arguments);
    va_end(arguments);
}

static tw_region region_of_tensor(const tw_l1_claim *claim, bool is_here) {
    tw_region region = {is_here ? TW_REGION_TENSOR : TW_REGION_TENSOR_ELSEWHERE, claim->number, claim->address,
                        .bytes = claim->bytes};
    extend_name(&region, "tensor %u: %s [", claim->number, tw_dtype_name(claim->dtype));
    for (uint32_t i = 0; i < claim->rank; i++) {
        extend_name(&region, "%s%u", i ? ", " : "", claim->shape[i]);
    }
    extend_name(&region, "]%s", is_here ? "" : ", whose data is on other cores");
    return region;
}

static tw_region region_of_cb(const tw_l1_map *map, const tw_l1_claim *claim) {
    tw_region region = {claim->kind, claim->number, claim->address, .bytes = claim->bytes};
    const uint64_t end = claim->address + claim->bytes;
    if (claim->kind == TW_REGION_CB && end > map->cbs_limit) {
        region.clash_bytes = (uint32_t)tw_min64(end - map->cbs_limit, claim->bytes);
    }
    extend_name(&region, "CB %u: %u x %u B of %s", claim->number, claim->bytes / claim->page_bytes, claim->page_bytes,
                tw_dtype_name(claim->dtype));
    for (uint64_t left = claim->cb_numbers & ~(1ULL << claim->number); left; left &= left - 1) {
        extend_name(&region, ", also CB %d", __builtin_ctzll(left));
    }
    extend_name(&region, "%s", claim->kind == TW_REGION_CB ? "" : ", in that tensor");
    return region;
}

static int by_address(const void *left, const void *right) {
    const tw_region *a = left;
    const tw_region *b = right;
    if (a->address != b->address) {
        return a->address < b->address ? -1 : 1;
    }
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : (int)a->number - (int)b->number;
}

/* Of sorted regions. Returns the new count. */
static size_t add_gaps(tw_region *regions, size_t count) {
    size_t total = count;
    uint64_t taken = 0;
    for (size_t i = 0; i <= count; i++) {
        const uint64_t next = i < count ? tw_min64(regions[i].address, TW_L1_BYTES) : TW_L1_BYTES;
        if (next > taken) {
            regions[total++] = (tw_region){TW_REGION_FREE, 0, taken, (uint32_t)(next - taken), .name = "free"};
        }
        taken = i < count ? tw_max64(taken, regions[i].address + regions[i].bytes) : taken;
    }
    return total;
}

tw_region *tw_l1_regions(const tw_l1_map *map, uint32_t core, size_t *count) {
    tw_region *regions = calloc(2 * (map->claims.count + FIXED_REGIONS), sizeof *regions);
    if (!regions) {
        return NULL;
    }
    size_t used = 0;
    regions[used++] = (tw_region){TW_REGION_FIRMWARE, .bytes = map->kernels_start, .name = "firmware"};
    regions[used++] = (tw_region){TW_REGION_KERNELS, 0, map->kernels_start, map->start - map->kernels_start,
                                  .name = "code and arguments"};
    if (map->end < TW_L1_BYTES) {
        regions[used++] = (tw_region){TW_REGION_SMALL, 0, map->end, TW_L1_BYTES - map->end, .name = "l1_small_size"};
    }
    for (size_t i = 0; i < map->claims.count; i++) {
        const tw_l1_claim *claim = &map->claims.items[i];
        if (claim->kind == TW_REGION_TENSOR) {
            regions[used++] = region_of_tensor(claim, tw_claims_core(claim, core));
        } else if (tw_claims_core(claim, core)) {
            regions[used++] = region_of_cb(map, claim);
        }
    }
    qsort(regions, used, sizeof *regions, by_address);
    *count = add_gaps(regions, used);
    qsort(regions, *count, sizeof *regions, by_address);
    return regions;
}

static bool are_alike(const tw_l1_map *map, uint32_t core, uint32_t other) {
    for (size_t i = 0; i < map->claims.count; i++) {
        if (tw_claims_core(&map->claims.items[i], core) != tw_claims_core(&map->claims.items[i], other)) {
            return false;
        }
    }
    return true;
}

bool tw_l1_leads_group(const tw_l1_map *map, uint32_t core) {
    uint32_t first = 0;
    while (!are_alike(map, first, core)) {
        first++;
    }
    return first == core;
}

/* Names the cores as runs in the order of rows. Returns the most that any has of code and arguments. */
static uint32_t print_cores(FILE *out, const tw_l1_map *map, uint32_t core) {
    const uint32_t cores = tw_chip_cores(map->chip);
    uint32_t count = 0;
    uint32_t kernel_bytes = 0;
    for (uint32_t i = 0; i < cores; i++) {
        if (are_alike(map, i, core)) {
            count++;
            kernel_bytes = tw_max(kernel_bytes, map->kernel_bytes[i]);
        }
    }
    fprintf(out, "L1 of %u core%s:", count, count == 1 ? "" : "s");
    for (uint32_t i = 0; i < cores; i++) {
        const bool opens = i == 0 || !are_alike(map, i - 1, core);
        const bool closes = i + 1 == cores || !are_alike(map, i + 1, core);
        if (are_alike(map, i, core) && (opens || closes)) {
            const tw_core at = tw_logical_core(map->chip, i);
            fprintf(out, "%s(%u,%u)", opens ? " " : "-", at.x, at.y);
        }
    }
    fputs("\n     address      bytes\n", out);
    return kernel_bytes;
}

static bool print_group(FILE *out, const tw_l1_map *map, uint32_t core) {
    size_t count = 0;
    tw_region *regions = tw_l1_regions(map, core, &count);
    if (!regions) {
        return false;
    }
    const uint32_t kernel_bytes = print_cores(out, map, core);
    for (const tw_region *region = regions; region < regions + count; region++) {
        fprintf(out, "    0x%06" PRIX64 " %10u  %s", region->address, region->bytes, region->name);
        if (region->kind == TW_REGION_KERNELS && kernel_bytes) {
            fprintf(out, ": an estimated %u B in use", kernel_bytes);
        }
        if (region->clash_bytes) {
            fprintf(out, "  <-- %u B do not fit", region->clash_bytes);
        }
        fputc('\n', out);
    }
    free(regions);
    return true;
}

static char *text_of(const tw_l1_map *map, uint32_t first, uint32_t end) {
    tw_text_stream stream;
    if (!tw_text_open(&stream)) {
        return NULL;
    }
    bool complete = true;
    for (uint32_t core = first; core < end; core++) {
        if (core == first || tw_l1_leads_group(map, core)) {
            complete = complete && print_group(stream.out, map, core);
        }
    }
    char *text = tw_text_close(&stream);
    if (!text || !complete) {
        free(text);
        return NULL;
    }
    text[strlen(text) - 1] = '\0'; /* the last line's ending */
    return text;
}

char *tw_l1_map_text(const tw_l1_map *map) { return text_of(map, 0, tw_chip_cores(map->chip)); }
char *tw_l1_group_text(const tw_l1_map *map, uint32_t core) { return text_of(map, core, core + 1); }
