/* When the chip runs is chosen so that a launch's cycles do not depend on how the host's threads take turns:
 *
 * - Under slow dispatch the host sets the go bytes one by one. Nothing runs until that thread reads, or someone waits
 *   for a go byte, so DPRINT's and Watcher's threads cannot start half a launch.
 * - Under fast dispatch the chip runs to rest after each write, so every command finds it in the same state. */
#include "libttsim/abi.h"

#include <string.h>

#include "base/error.h"
#include "libttsim/simulator.h"

enum { TENSTORRENT = 0x1E52, BLACKHOLE = 0xB140, FIRST_BAR = 0x10, BAR_IS_64_BIT = 4 };

/* A host that has asked for so many clocks, and written nothing, is waiting. */
enum { PATIENCE_CLOCKS = 200000 };

void libttsim_init(void) {
    tw_simulator *simulator = tw_simulator_lock();
    tw_error error;
    if (tw_simulator_start(simulator, &error) != TW_OK) {
        tw_report_failure(simulator, &error);
    }
    tw_simulator_unlock();
}

void libttsim_exit(void) {
    tw_simulator *simulator = tw_simulator_lock();
    tw_simulator_stop(simulator);
    simulator->host.dma_read = NULL;
    simulator->host.dma_write = NULL;
    tw_simulator_unlock();
}

void libttsim_set_pci_dma_mem_callbacks(void (*read)(uint64_t address, void *data, uint32_t bytes),
                                        void (*write)(uint64_t address, const void *data, uint32_t bytes)) {
    tw_simulator *simulator = tw_simulator_lock();
    simulator->host.dma_read = read;
    simulator->host.dma_write = write;
    tw_simulator_unlock();
}

uint32_t libttsim_pci_config_rd32(uint32_t bus_device_function, uint32_t offset) {
    static const uint64_t bars[] = {TW_BAR0, TW_BAR2, TW_BAR4};
    const bool is_present = tw_simulator_lock()->hw && bus_device_function == 0;
    tw_simulator_unlock();
    if (!is_present) {
        return UINT32_MAX;
    }
    if (offset - FIRST_BAR < sizeof bars) {
        return (uint32_t)((bars[(offset - FIRST_BAR) / 8] | BAR_IS_64_BIT) >> offset % 8 * 8);
    }
    return offset == 0 ? (uint32_t)BLACKHOLE << 16 | TENSTORRENT : 0;
}

/* A read that fails gives zeros, which end the host's polls. */
static bool access_chip(tw_simulator *simulator, uint64_t address, void *data, uint32_t bytes, bool writes) {
    tw_error error;
    const tw_status status = simulator->hw ? tw_hw_access(simulator->hw, address, data, bytes, writes, &error)
                                           : tw_fail(&error, TW_ERROR_ARGUMENT, "the chip has not been started");
    if (status != TW_OK) {
        memset(data, 0, writes ? 0 : bytes);
        tw_report_failure(simulator, &error);
    }
    return status == TW_OK;
}

void libttsim_pci_mem_rd_bytes(uint64_t address, void *data, uint32_t bytes) {
    tw_simulator *simulator = tw_simulator_lock();
    if (access_chip(simulator, address, data, bytes, false) && tw_hw_status_of(simulator->hw).go_was_read &&
        simulator->pacing.is_by_host) {
        tw_simulator_run(simulator, true);
        access_chip(simulator, address, data, bytes, false);
    }
    tw_simulator_unlock();
}

/* Whether a launch that is unfinished when the chip comes to rest can never finish. */
static bool is_on_its_own(const tw_simulator *simulator, tw_hw_status status) {
    return status.has_dispatcher && !simulator->pacing.is_by_host &&
           (!status.has_sub_devices || simulator->pacing.idle_clocks > PATIENCE_CLOCKS);
}

void libttsim_pci_mem_wr_bytes(uint64_t address, const void *data, uint32_t bytes) {
    tw_simulator *simulator = tw_simulator_lock();
    tw_pacing *pacing = &simulator->pacing;
    const uint32_t were_busy = simulator->hw ? tw_hw_status_of(simulator->hw).busy_cores : 0;
    if (access_chip(simulator, address, (void *)data, bytes, true)) {
        const tw_hw_status status = tw_hw_status_of(simulator->hw);
        if (status.busy_cores > were_busy) {
            *pacing = (tw_pacing){.is_by_host = true, .is_held = true, .launcher = pthread_self()};
        } else if (status.has_dispatcher && status.has_events && !pacing->is_held) {
            pacing->idle_clocks = 0;
            tw_simulator_run(simulator, is_on_its_own(simulator, status));
        }
    }
    tw_simulator_unlock();
}

static void clock_chip(tw_simulator *simulator) {
    tw_pacing *pacing = &simulator->pacing;
    const tw_hw_status status = tw_hw_status_of(simulator->hw);
    if (pacing->is_held && !pthread_equal(pacing->launcher, pthread_self())) {
        return;
    }
    pacing->idle_clocks = status.has_events || !(status.busy_cores || status.is_lost) ? 0 : pacing->idle_clocks + 1;
    if (status.is_lost && pacing->idle_clocks > PATIENCE_CLOCKS) {
        tw_end_process("a failure has destroyed the dispatcher, and tt-metal would wait for it for ever");
    }
    const bool host_waits = is_on_its_own(simulator, status);
    if (status.has_events || status.has_dozers || (status.busy_cores && host_waits)) {
        tw_simulator_run(simulator, host_waits);
    }
}

void libttsim_clock(uint32_t cycles) {
    tw_simulator *simulator = tw_simulator_lock();
    if (simulator->hw && cycles) {
        clock_chip(simulator);
    }
    tw_simulator_unlock();
}

static void refuse_tile_access(uint32_t x, uint32_t y, uint64_t address) {
    tw_error error;
    tw_fail(&error, TW_ERROR_NOT_MODELLED, "an access to 0x%llX of tile (%u,%u) that bypasses PCIe is not modelled",
            (unsigned long long)address, x, y);
    tw_report_failure(tw_simulator_lock(), &error);
    tw_simulator_unlock();
}

void libttsim_tile_rd_bytes(uint32_t x, uint32_t y, uint64_t address, void *data, uint32_t bytes) {
    memset(data, 0, bytes);
    refuse_tile_access(x, y, address);
}

void libttsim_tile_wr_bytes(uint32_t x, uint32_t y, uint64_t address, const void *data, uint32_t bytes) {
    (void)data, (void)bytes;
    refuse_tile_access(x, y, address);
}
