#include "chip/view.h"

#include <string.h>

#include "chip/settling.h"

static tw_chip *chip_of(tw_chip_view *view) { return (tw_chip *)view; }

static const tw_processor_state *processor(tw_chip_view *view, uint32_t id) {
    const tw_processor_state *state = &tw_processor_at(chip_of(view), id)->state;
    return state->code ? state : NULL;
}

static uint32_t polled_words(tw_chip_view *view, uint32_t id, const uint32_t **addresses) {
    const tw_poller *poller = &tw_processor_at(chip_of(view), id)->poller;
    *addresses = poller->words.addresses;
    return poller->words.count;
}

static tw_cb_counters cb_counters(tw_chip_view *view, uint32_t core, uint32_t cb) {
    return chip_of(view)->cores[core].cbs[cb];
}

static void load(tw_chip_view *view, tw_chip_load *busy) { tw_network_load(&chip_of(view)->noc.network, busy); }

static const uint8_t *l1(tw_chip_view *view, uint32_t core, uint32_t address, uint32_t bytes) {
    tw_chip *chip = chip_of(view);
    const uint8_t *source = tw_work_find_source(chip->cores[core].work, address, bytes);
    if (source) {
        return source;
    }
    tw_before_l1_access(chip, &chip->cores[core], address, bytes, false);
    return chip->cores[core].l1 + address;
}

static const uint8_t *dram(tw_chip_view *view, uint32_t bank, uint32_t bytes) {
    tw_chip_finish_work(chip_of(view));
    return tw_dram_bytes(&chip_of(view)->noc.dram, bank, bytes);
}

static void find_nonzero(tw_chip_view *view, uint32_t core, tw_register_file file, uint32_t index,
                         uint32_t rows[TW_TILE]) {
    const tw_tile_regs *regs = tw_chip_settle(chip_of(view), core);
    if (!regs) {
        memset(rows, 0, TW_TILE * sizeof *rows);
    } else if (file == TW_IN_DEST) {
        tw_tile_regs_dest_nonzero(regs, index, rows);
    } else {
        tw_tile_regs_src_nonzero(regs, file == TW_IN_SRC_A ? TW_SRC_A : TW_SRC_B, index, rows);
    }
}

static void find_nonfinite(tw_chip_view *view, uint32_t core, tw_register_file file, uint32_t index,
                           uint32_t rows[TW_TILE]) {
    const tw_tile_regs *regs = tw_chip_settle(chip_of(view), core);
    if (!regs) {
        memset(rows, 0, TW_TILE * sizeof *rows);
    } else if (file == TW_IN_DEST) {
        tw_tile_regs_dest_nonfinite(regs, index, rows);
    } else {
        tw_tile_regs_src_nonfinite(regs, file == TW_IN_SRC_A ? TW_SRC_A : TW_SRC_B, index, rows);
    }
}

void tw_view_init(tw_chip *chip) {
    chip->view = (tw_chip_view){.spec = chip->spec,
                                .sim = &chip->sim,
                                .processor = processor,
                                .polled_words = polled_words,
                                .cb_counters = cb_counters,
                                .load = load,
                                .l1 = l1,
                                .dram = dram,
                                .find_nonzero = find_nonzero,
                                .find_nonfinite = find_nonfinite};
}
