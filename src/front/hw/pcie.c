#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "front/hw/events/events.h"

enum { SMALL_WINDOW_BITS = 21, LARGE_WINDOW_BITS = 32, WINDOW_SETTINGS = 0x1FC00000, PCIE_NIUS = 0x1FD04000 };
enum { ATU = 0x1000, ATU_STRIDE = 0x200 };
enum { ATU_ENABLE = 1, ATU_BASE, ATU_BASE_HIGH, ATU_LIMIT, ATU_TARGET, ATU_TARGET_HIGH, ATU_LIMIT_HIGH = 8 };

/* The top six bits of a NoC address choose among ways to the host. Four of them pass through the ATU. */
enum { HOST_ADDRESS_BITS = 58, FIRST_ATU_WAY = 4, ATU_WAYS = 4 };

typedef struct {
    void *data;
    uint32_t bytes;
    bool writes;
} host_access;

static void copy(uint8_t *memory, host_access access) {
    memcpy(access.writes ? memory : access.data, access.writes ? access.data : memory, access.bytes);
}

static tw_status refuse(host_access access, const char *what, uint64_t address, tw_error *error) {
    return tw_fail(error, TW_ERROR_NOT_MODELLED, "the host's %s of %u B at 0x%" PRIX64 " of %s is not modelled",
                   access.writes ? "write" : "read", access.bytes, address, what);
}

static tw_status access_core(tw_hw_core *core, uint64_t address, host_access access, tw_error *error) {
    if (address >= TW_L1_BYTES || access.bytes > TW_L1_BYTES - address) {
        return tw_access_registers(core, address, access.data, access.bytes, access.writes, tw_host_cause(core))
                   ? TW_OK
                   : refuse(access, "a Tensix core", address, error);
    }
    tw_before_l1_access(core->hw->chip, core->base, (uint32_t)address, access.bytes, access.writes);
    copy(core->base->l1 + address, access);
    if (!access.writes) {
        core->hw->pcie.go_was_read = tw_is_go_of_busy_core(core, (uint32_t)address, access.bytes);
    } else if (core->base->system_end) {
        tw_note_host_write(core, (uint32_t)address, access.bytes);
        tw_l1_written(core, (uint32_t)address, access.bytes, tw_host_cause(core));
    } else {
        core->image.loaded |= tw_granules_of((uint32_t)address, access.bytes);
    }
    return TW_OK;
}

static tw_status access_tile(tw_hw *hw, tw_xy place, uint64_t address, host_access access, tw_error *error) {
    tw_endpoint tile;
    if (!tw_find_endpoint(&hw->chip->noc, place, &tile)) {
        return tw_fail(
            error, TW_ERROR_NOT_MODELLED,
            "the host's access to tile (%u,%u) is not modelled, as that is no Tensix core and no DRAM bank of "
            "the %s: TT_METAL_SIMULATOR must be a path that `tilewright simulator` printed",
            place.x, place.y, hw->chip->spec->name);
    }
    if (!tile.is_dram) {
        return access_core(&hw->cores[tile.index], address, access, error);
    }
    if (address >= TW_DRAM_BANK_BYTES || access.bytes > TW_DRAM_BANK_BYTES - address) {
        return refuse(access, "a DRAM tile", address, error);
    }
    uint8_t *bank = tw_dram_bytes(&hw->chip->noc.dram, tile.index, (uint32_t)address + access.bytes);
    if (!bank) {
        return tw_out_of_memory(error);
    }
    copy(bank + address, access);
    return TW_OK;
}

/* A span whose start lies beyond its end wraps round. */
static bool spans(uint32_t start, uint32_t end, uint32_t at) {
    return start <= end ? start <= at && at <= end : start <= at || at <= end;
}

/* `fields` are those of a window's setting that follow its address. */
static tw_status multicast(tw_hw *hw, uint64_t fields, uint64_t address, host_access access, tw_error *error) {
    const uint32_t corners = (uint32_t)fields;
    const uint32_t end = tw_bits(corners, 24, 1) ? 12 : 0; /* NoC 1 goes the other way */
    const uint32_t start = 12 - end;
    for (tw_hw_core *core = hw->cores; core < hw->cores + hw->core_count; ++core) {
        if (spans(tw_bits(corners, start, 6), tw_bits(corners, end, 6), core->place.x) &&
            spans(tw_bits(corners, start + 6, 6), tw_bits(corners, end + 6, 6), core->place.y)) {
            TW_TRY(access_core(core, address, access, error));
        }
    }
    return TW_OK;
}

static tw_status access_window(tw_hw *hw, uint32_t index, uint64_t offset, host_access access, tw_error *error) {
    const uint32_t window_bits = index < TW_SMALL_WINDOWS ? SMALL_WINDOW_BITS : LARGE_WINDOW_BITS;
    const uint32_t *setting = &hw->pcie.windows[3 * index];
    const uint64_t low = (uint64_t)setting[1] << 32 | setting[0];
    const uint64_t fields = (uint64_t)setting[2] << window_bits | low >> (64 - window_bits);
    const uint64_t address = low << window_bits | offset;
    if (offset + access.bytes > 1ULL << window_bits) {
        return refuse(access, "a window, past its end,", offset, error);
    }
    if (!(fields >> 26 & 1)) {
        return access_tile(hw, (tw_xy){fields & 63, fields >> 6 & 63}, address, access, error);
    }
    const bool is_strided = index < TW_STRIDED_WINDOWS && hw->pcie.windows[3 * TW_WINDOWS + index];
    return access.writes && !is_strided ? multicast(hw, fields, address, access, error)
                                        : refuse(access, "a multicast window", offset, error);
}

static tw_status access_settings(tw_pcie *pcie, uint64_t address, host_access access, tw_error *error) {
    const uint64_t in_windows = address - TW_BAR0 - WINDOW_SETTINGS;
    const uint64_t in_atu = address - TW_BAR2 - ATU;
    const uint64_t in_nius = address - TW_BAR0 - PCIE_NIUS;
    const uint64_t in_niu = in_nius < TW_NOCS * TW_NIU_BYTES && access.bytes == 4 ? in_nius % TW_NIU_BYTES : 0;
    if (in_windows < sizeof pcie->windows && in_windows + access.bytes <= sizeof pcie->windows) {
        copy((uint8_t *)pcie->windows + in_windows, access);
    } else if (in_atu < TW_ATU_REGIONS * ATU_STRIDE && in_atu % ATU_STRIDE + access.bytes <= sizeof *pcie->regions) {
        copy((uint8_t *)pcie->regions[in_atu / ATU_STRIDE] + in_atu % ATU_STRIDE, access);
    } else if (!access.writes && (in_niu == TW_NIU_NODE_ID || in_niu == TW_NIU_CONFIG)) {
        uint32_t word =
            in_niu == TW_NIU_CONFIG ? TW_NIU_TRANSLATES : tw_node_id(TW_PCIE_PHYSICAL, in_nius >= TW_NIU_BYTES);
        copy((uint8_t *)&word, access);
    } else {
        return refuse(access, "the PCIe tile's BARs", address, error);
    }
    return TW_OK;
}

tw_status tw_hw_access(tw_hw *hw, uint64_t address, void *data, uint32_t bytes, bool writes, tw_error *error) {
    const host_access access = {data, bytes, writes};
    const uint64_t small = (address - TW_BAR0) >> SMALL_WINDOW_BITS;
    const uint64_t large = (address - TW_BAR4) >> LARGE_WINDOW_BITS;
    hw->pcie.go_was_read = false;
    if (small < TW_SMALL_WINDOWS) {
        return access_window(hw, (uint32_t)small, address % (1U << SMALL_WINDOW_BITS), access, error);
    }
    if (large < TW_WINDOWS - TW_SMALL_WINDOWS) {
        return access_window(hw, TW_SMALL_WINDOWS + (uint32_t)large, (uint32_t)address, access, error);
    }
    return access_settings(&hw->pcie, address, access, error);
}

/* False unless one region that the host has set up holds all the bytes. */
static bool translate(const tw_hw *hw, uint64_t address, uint32_t bytes, uint64_t *in_host) {
    const uint64_t first = address % (1ULL << HOST_ADDRESS_BITS);
    if ((address >> HOST_ADDRESS_BITS) - FIRST_ATU_WAY >= ATU_WAYS || !hw->host->dma_read || !hw->host->dma_write) {
        return false;
    }
    for (size_t i = 0; i < TW_ATU_REGIONS; ++i) {
        const uint32_t *region = hw->pcie.regions[i];
        const uint64_t base = (uint64_t)region[ATU_BASE_HIGH] << 32 | region[ATU_BASE];
        const uint64_t limit = (uint64_t)region[ATU_LIMIT_HIGH] << 32 | region[ATU_LIMIT];
        if (region[ATU_ENABLE] >> 31 && first >= base && first + tw_max(bytes, 1) - 1 <= limit) {
            *in_host = ((uint64_t)region[ATU_TARGET_HIGH] << 32 | region[ATU_TARGET]) + (first - base);
            return true;
        }
    }
    return false;
}

bool tw_check_device_access(void *context, const tw_noc_command *command, tw_endpoint place) {
    tw_hw *hw = context;
    const uint64_t address = tw_remote_address(command);
    uint64_t in_host = 0;
    if (command->atomic || (place.is_host && (command->is_masked || !tw_moves_bytes(&command->transfer)))) {
        return tw_sim_fault(tw_sim_of(hw), command->cause.processor, TW_FAULT_NOT_MODELLED,
                            "an atomic, inline or masked NoC request to %s is not modelled",
                            place.is_host ? "the host" : "a register");
    }
    return !place.is_host || translate(hw, address, command->transfer.bytes, &in_host) ||
           tw_sim_fault(tw_sim_of(hw), command->cause.processor, TW_FAULT_BUS_ERROR,
                        "a transfer of %u B over PCIe, at 0x%" PRIX64
                        ", lies outside the memory that the host has mapped",
                        command->transfer.bytes, address);
}

void tw_access_device(void *context, const tw_noc_command *command, tw_endpoint place, uint64_t address, void *data,
                      uint32_t bytes, bool writes) {
    tw_hw *hw = context;
    tw_cause cause = command->cause;
    cause.cycle = tw_sim_of(hw)->queue.now;
    uint64_t in_host = 0;
    if (!place.is_host) {
        if (!tw_access_registers(&hw->cores[place.index], address, data, bytes, writes, cause)) {
            tw_sim_fault(tw_sim_of(hw), cause.processor, TW_FAULT_NOT_MODELLED,
                         "a NoC %s of %u B of %s at 0x%" PRIX64 " is not modelled", writes ? "write" : "read", bytes,
                         tw_register_name((uint32_t)address), address);
        }
    } else if (!translate(hw, address, bytes, &in_host)) { /* the host has unmapped it since */
        tw_check_device_access(hw, command, place);
    } else if (writes) {
        hw->host->dma_write(in_host, data, bytes);
    } else {
        hw->host->dma_read(in_host, data, bytes);
    }
}
