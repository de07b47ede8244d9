/* The front end's lifetime, and what the chip and inspection ask of it. */
#include <stdlib.h>

#include "base/pages.h"
#include "front/api/units/common.h"

static tw_cb_pointers cb_pointers(tw_chip_view *view, uint32_t id, uint32_t cb) {
    const tw_processor *p = tw_processor_at((const tw_chip *)view, id);
    const tw_cb_interface *own = &tw_api_of(p)->firmware.cbs[cb];
    const uint32_t shift = tw_is_compute(p) ? TW_COMPUTE_CB_SHIFT : 0;
    return (tw_cb_pointers){.read_at = own->fifo_rd_ptr << shift,
                            .write_at = own->fifo_wr_ptr << shift,
                            .limit = own->fifo_limit << shift,
                            .bytes = own->fifo_size << shift,
                            .page_bytes = own->fifo_page_size << shift,
                            .pages = own->fifo_num_pages};
}

/* A core keeps its registers from an earlier launch, but shows them only if it has a compute kernel now. */
static tw_tile_regs *tile_regs(tw_tensix_core *core) {
    const tw_processor *math = core->processors[TW_MATH];
    return math->state.code ? tw_api_of(math)->core->tiles.regs : NULL;
}

static const tw_front_end front_end = {.finish_ecall = tw_finish_call,
                                       .unit_free = tw_unit_free,
                                       .cb_changed = tw_wake_cb_waiters,
                                       .niu_counted = tw_wake_noc_waiter,
                                       .tile_regs = tile_regs,
                                       .dest_window = tw_dest_window_of};

static uint16_t packed(tw_xy place) { return (uint16_t)(place.y << TW_NOC_COORDINATE_BITS | place.x); }

static void fill_bank_tables(const tw_chip_spec *spec, tw_firmware *firmware) {
    uint8_t cores[TW_MAX_TENSIX_CORES];
    tw_l1_bank_cores(spec, cores);
    for (uint32_t bank = 0; bank < tw_chip_cores(spec); ++bank) {
        firmware->l1_bank_xy[bank] = packed(tw_core_virtual(cores[bank] % spec->grid_x, cores[bank] / spec->grid_x));
    }
    for (uint32_t noc = 0; noc < TW_NOCS; ++noc) {
        for (uint32_t bank = 0; bank < spec->dram_banks; ++bank) {
            firmware->dram_bank_xy[noc][bank] = packed(tw_dram_virtual(bank, tw_dram_port(bank, noc)));
        }
    }
}

static size_t bytes_per_core(void) { return sizeof(tw_api_core) + tw_tile_queue_bytes() + sizeof(tw_core_tags); }

tw_api *tw_api_create(tw_chip *chip) {
    const uint32_t cores = tw_chip_cores(chip->spec);
    tw_api *api = calloc(1, sizeof *api);
    uint8_t *memory = api ? tw_map_huge_pages(cores * bytes_per_core()) : NULL;
    if (!memory) {
        free(api);
        return NULL;
    }
    api->chip = chip;
    api->cores = (tw_api_core *)memory;
    api->tile_queues = memory + cores * sizeof *api->cores;
    api->tags = (tw_core_tags *)(api->tile_queues + cores * tw_tile_queue_bytes());
    fill_bank_tables(chip->spec, &api->firmware);
    chip->front = &front_end;
    chip->view.cb_pointers = cb_pointers;
    for (uint32_t id = 0; id < cores * TW_PROCESSORS_PER_CORE; ++id) {
        chip->cores[tw_core_of(id)].processors[tw_kind_of(id)] =
            &api->cores[tw_core_of(id)].processors[tw_kind_of(id)].base;
    }
    return api;
}

void tw_api_destroy(tw_api *api) {
    if (!api) {
        return;
    }
    tw_host_threads_stop(&api->chip->threads);
    const uint32_t cores = tw_chip_cores(api->chip->spec);
    for (tw_api_core *core = api->cores; core < api->cores + cores; ++core) {
        tw_tile_queue_free(&core->tiles);
        for (size_t kind = 0; kind < TW_PROCESSORS_PER_CORE; ++kind) {
            tw_sfpi_destroy(core->processors[kind].sfpi_values);
        }
    }
    tw_unmap_huge_pages(api->cores, cores * bytes_per_core());
    free(api);
}
