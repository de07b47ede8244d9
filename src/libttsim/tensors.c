/* Tells the checker of the buffers that the host has listed for a launch. */
#include <stdlib.h>

#include "libttsim/simulator.h"
#include "spec/tensor_spec.h"

/* The chip has the dispatch column, which the host's grid lacks. */
static uint8_t core_on_chip(const tw_simulator *simulator, uint32_t core) {
    return (uint8_t)(core + core / simulator->settings.spec->grid_x);
}

/* A buffer of which only the place is known is one page of bytes in each bank. The size that ttnn gives leaves out
 * the gaps that align its pages. */
static void describe_opaque(const tw_simulator_tensor *tensor, uint32_t room, const tw_target *target,
                            tw_tensor_spec *spec, tw_paging *paging) {
    const uint32_t banks = tensor->buffer == TW_DRAM ? target->dram_banks : target->grid_x * target->grid_y;
    const uint32_t bytes = (uint32_t)tw_min64((uint64_t)tensor->bank_bytes * TW_DRAM_ALIGNMENT, room);
    *spec = (tw_tensor_spec){.rank = 2,
                             .shape = {banks, bytes},
                             .dtype = TW_UINT8,
                             .layout = TW_ROW_MAJOR_LAYOUT,
                             .memory.buffer = tensor->buffer};
    *paging = (tw_paging){.page_bytes = bytes,
                          .aligned_page_bytes = bytes,
                          .page_rows = banks,
                          .page_columns = 1,
                          .banks = banks,
                          .bank_bytes = bytes};
}

/* `room` is the distance to the next buffer. */
static bool add(tw_simulator *simulator, const tw_simulator_tensor *tensor, uint32_t room, tw_l1_map *map) {
    const tw_chip_spec *grid = simulator->settings.spec;
    const tw_target target = {.grid_x = grid->grid_x, .grid_y = grid->grid_y, .dram_banks = grid->dram_banks};
    uint8_t banks[TW_MAX_TENSIX_CORES];
    tw_tensor_spec opaque;
    tw_checked_tensor checked = {.spec = tensor->spec,
                                 .banks = banks,
                                 .address = tensor->address,
                                 .label = tensor->name ? tensor->name : "a buffer"};
    checked.is_opaque = !tensor->spec || tw_spec_paging(tensor->spec, &target, &checked.paging, NULL) != TW_OK ||
                        checked.paging.bank_bytes < tensor->bank_bytes || checked.paging.bank_bytes > room;
    if (checked.is_opaque) {
        describe_opaque(tensor, room, &target, &opaque, &checked.paging);
        checked.spec = &opaque;
    }
    tw_list_banks(checked.spec, &checked.paging, grid, simulator->l1_bank_cores, banks);
    for (uint32_t i = 0; tensor->buffer == TW_L1 && i < checked.paging.banks; i++) {
        banks[i] = core_on_chip(simulator, banks[i]);
    }
    const bool is_added = tw_checker_add_tensor(simulator->runner.checker, &checked);
    tw_checker_host_wrote(simulator->runner.checker, tensor->buffer, tensor->address);
    return is_added && (tensor->buffer != TW_L1 ||
                        tw_l1_map_add_tensor(map, (uint32_t)map->claims.count + 1, checked.spec, checked.address,
                                             checked.paging.bank_bytes, banks, checked.paging.banks));
}

static uint64_t place_of(const tw_simulator_tensor *tensor) { return (uint64_t)tensor->buffer << 32 | tensor->address; }

static int compare_places(const void *first, const void *second) {
    return (place_of(first) > place_of(second)) - (place_of(first) < place_of(second));
}

/* The checker keeps them in order of address, so in that order none has to be moved. */
bool tw_list_tensors(tw_simulator *simulator, const tw_simulator_op *op, tw_l1_map *map) {
    tw_checker_remove_all_tensors(simulator->runner.checker);
    tw_simulator_tensor *sorted = calloc(op->tensors_count + 1, sizeof *sorted);
    bool is_listed = sorted != NULL;
    for (uint32_t i = 0; is_listed && i < op->tensors_count; i++) {
        sorted[i] = op->tensors[i];
    }
    if (is_listed) {
        qsort(sorted, op->tensors_count, sizeof *sorted, compare_places);
    }
    for (uint32_t i = 0; is_listed && i < op->tensors_count; i++) {
        const tw_simulator_tensor *tensor = &sorted[i];
        const bool is_last = i + 1 == op->tensors_count || tensor[1].buffer != tensor->buffer;
        const uint64_t end = !is_last ? tensor[1].address : tensor->buffer == TW_L1 ? TW_L1_BYTES : TW_DRAM_BANK_BYTES;
        is_listed = !tensor->bank_bytes || end <= tensor->address ||
                    add(simulator, tensor, (uint32_t)(end - tensor->address), map);
    }
    free(sorted);
    return is_listed;
}
