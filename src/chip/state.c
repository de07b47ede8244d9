#include "chip/machine.h"

const tw_processor_state *tw_chip_processor(const tw_chip *chip, uint32_t id) {
    const tw_processor_state *seen = &tw_processor_at(chip, id)->seen;
    return seen->binary ? seen : NULL;
}

tw_cb_counters tw_chip_cb(const tw_chip *chip, uint32_t core, uint32_t cb) { return chip->cores[core].cbs[cb]; }

void tw_chip_load_of(const tw_chip *chip, tw_chip_load *load) { tw_network_load(&chip->network, load); }

uint32_t tw_chip_polled_words(const tw_chip *chip, uint32_t id, const uint32_t **addresses) {
    const tw_poller *poller = &tw_processor_at(chip, id)->poller;
    *addresses = poller->words.addresses;
    return poller->words.count;
}

tw_tile_regs *tw_chip_settle(tw_chip *chip, uint32_t core) {
    tw_job_queue *jobs = chip->cores[core].jobs;
    tw_jobs_finish(&chip->workers, jobs);
    return jobs ? jobs->regs : NULL;
}

tw_dest_window tw_chip_dest_window(const tw_chip *chip, uint32_t core, tw_processor_kind thread) {
    const tw_compute *compute = &chip->cores[core].compute;
    const uint32_t half = thread == TW_PACK ? compute->pack_half : compute->math_half;
    return (tw_dest_window){half * compute->dest_tiles, compute->dest_tiles};
}

const char *tw_processor_name(tw_processor_kind kind) {
    static const char *const names[TW_PROCESSORS_PER_CORE] = {"brisc", "ncrisc", "unpack", "math", "pack"};
    return names[kind];
}
