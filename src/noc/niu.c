/* An NIU takes a command: what its coordinates and addresses mean, and what the chip cannot do. */
#include "noc/transfer.h"

static tw_endpoint core_endpoint(const tw_chip_spec *spec, uint32_t column, uint32_t row) {
    return (tw_endpoint){.index = (uint8_t)(row * spec->grid_x + column),
                         .router = tw_core_physical(spec, column, row)};
}

static bool resolve_unicast(tw_noc *noc, tw_active_transfer *active) {
    tw_transfer *transfer = &active->command.transfer;
    if (noc->devices.check && transfer->end.x == TW_PCIE_VIRTUAL.x && transfer->end.y == TW_PCIE_VIRTUAL.y) {
        active->only_remote = (tw_endpoint){.is_host = true, .router = TW_PCIE_PHYSICAL};
    } else if (!tw_find_endpoint(noc, transfer->end, &active->only_remote)) {
        return tw_sim_fault(noc->sim, active->command.cause.processor, TW_FAULT_NO_SUCH_TILE,
                            "NoC coordinates (%u,%u) name no worker core and no DRAM bank of the %s", transfer->end.x,
                            transfer->end.y, noc->spec->name);
    }
    transfer->remote_count = 1;
    return true;
}

/* The distances from `home` of the coordinates from `start` to `end`, going the NoC's way round the ring. */
static uint32_t span_of(uint32_t direction, uint32_t home, uint32_t start, uint32_t end, uint32_t size) {
    const uint32_t first = tw_steps(direction, home, start, size);
    const uint64_t run = ((2ULL << tw_steps(direction, start, end, size)) - 1) << first;
    return (uint32_t)((run | run >> size) & ((1U << size) - 1));
}

/* Keeps the list sorted by distance. */
static void add_receiver(tw_endpoint *receivers, uint32_t *distances, uint32_t count, tw_endpoint added,
                         uint32_t distance) {
    uint32_t place = count;
    for (; place && distances[place - 1] > distance; --place) {
        receivers[place] = receivers[place - 1];
        distances[place] = distances[place - 1];
    }
    receivers[place] = added;
    distances[place] = distance;
}

__attribute__((noinline)) static bool resolve_multicast(tw_noc *noc, tw_active_transfer *active) {
    const tw_chip_spec *spec = noc->spec;
    tw_transfer *transfer = &active->command.transfer;
    if (tw_max(transfer->start.x, transfer->end.x) >= TW_ROUTERS_X ||
        tw_max(transfer->start.y, transfer->end.y) >= TW_ROUTERS_Y) {
        return tw_sim_fault(noc->sim, active->command.cause.processor, TW_FAULT_NO_SUCH_TILE,
                            "the multicast corners (%u,%u) and (%u,%u) are not both on the grid", transfer->start.x,
                            transfer->start.y, transfer->end.x, transfer->end.y);
    }
    tw_endpoint *receivers = tw_take_block(noc->sim, TW_MAX_TENSIX_CORES * sizeof *receivers);
    if (!receivers) {
        return false;
    }
    const uint32_t direction = transfer->noc;
    const tw_xy home = noc->routers[active->command.core];
    uint32_t distances[TW_MAX_TENSIX_CORES];
    transfer->remotes = receivers;
    active->tree = (tw_tree){span_of(direction, home.x, tw_physical_x(spec, transfer->start.x),
                                     tw_physical_x(spec, transfer->end.x), TW_ROUTERS_X),
                             span_of(direction, home.y, transfer->start.y, transfer->end.y, TW_ROUTERS_Y)};
    for (uint32_t row = 0; row < spec->grid_y; ++row) {
        const uint32_t down = tw_steps(direction, home.y, tw_core_physical(spec, 0, row).y, TW_ROUTERS_Y);
        for (uint32_t column = 0; (active->tree.rows >> down & 1) && column < spec->tensix_columns; ++column) {
            const uint32_t across = tw_steps(direction, home.x, spec->physical_x[column], TW_ROUTERS_X);
            if (!(active->tree.columns >> across & 1) || (!across && !down && !transfer->loops_back)) {
                continue;
            }
            if (column < spec->grid_x) {
                add_receiver(receivers, distances, transfer->remote_count++, core_endpoint(spec, column, row),
                             across + down);
            } else {
                ++transfer->idle_receivers;
            }
        }
    }
    return true;
}

__attribute__((cold)) static bool refuse_end(tw_noc *noc, const tw_active_transfer *active, bool is_dram,
                                             uint64_t address, const char *side) {
    const uint32_t bytes = active->command.transfer.bytes;
    if (!is_dram && address >= TW_PRIVATE_BASE && address <= UINT32_MAX) {
        const bool is_register = address >= TW_REGISTERS_BASE;
        return tw_sim_fault(noc->sim, active->command.cause.processor,
                            is_register ? TW_FAULT_NOT_MODELLED : TW_FAULT_BUS_ERROR,
                            "the transfer's %s, 0x%llX, is %s", side, (unsigned long long)address,
                            is_register ? "a hardware register, which is not modelled"
                                        : "in private RAM (the stack or a global), which the NoC cannot reach");
    }
    return tw_sim_fault(noc->sim, active->command.cause.processor, TW_FAULT_BUS_ERROR,
                        "the transfer's %s, %u B at 0x%llX, goes past the end of %s", side, bytes,
                        (unsigned long long)address, is_dram ? "its DRAM bank" : "L1");
}

static inline bool fits(tw_noc *noc, const tw_active_transfer *active, bool is_dram, uint64_t address,
                        const char *side) {
    return address + active->command.transfer.bytes <= (is_dram ? TW_DRAM_BANK_BYTES : TW_L1_BYTES) ||
           refuse_end(noc, active, is_dram, address, side);
}

static bool check_device(tw_noc *noc, tw_active_transfer *active) {
    const tw_transfer *transfer = &active->command.transfer;
    const bool reads = transfer->kind == TW_TRANSFER_READ;
    active->is_device = true;
    active->source_address = reads ? transfer->remote_address : transfer->local_address; /* whatever its alignment */
    return noc->devices.check(noc->devices.context, &active->command, active->only_remote) &&
           (!tw_moves_bytes(transfer) ||
            fits(noc, active, false, transfer->local_address, reads ? "destination" : "source"));
}

static void map_bank(tw_noc *noc, uint32_t bank, uint32_t bytes) {
    if (bytes < noc->dram.banks[bank].mapped) {
        return;
    }
    if (noc->deferrals) {
        noc->deferrals->finish(noc->client.context);
    }
    if (!tw_dram_bytes(&noc->dram, bank, bytes)) {
        tw_sim_stop(noc->sim, TW_ENDED_OUT_OF_MEMORY);
    }
}

/* The hardware takes the low bits of both ends from the destination. */
static inline uint32_t source_address_of(const tw_transfer *transfer) {
    const bool reads = transfer->kind == TW_TRANSFER_READ;
    const uint32_t source = reads ? transfer->remote_address : transfer->local_address;
    return source ^ ((transfer->local_address ^ transfer->remote_address) & (tw_transfer_alignment(transfer) - 1));
}

/* Most transfers move bytes within memory that is mapped, with room for any misalignment, and need no closer look. */
static inline bool is_well_inside(const tw_noc *noc, const tw_active_transfer *active) {
    const tw_transfer *transfer = &active->command.transfer;
    const tw_endpoint remote = active->only_remote;
    const uint64_t reach = (uint64_t)transfer->bytes + TW_DRAM_ALIGNMENT;
    const uint64_t remote_bytes =
        remote.is_dram ? tw_min64(noc->dram.banks[remote.index].mapped, TW_DRAM_BANK_BYTES) : TW_L1_BYTES;
    return tw_moves_bytes(transfer) && !remote.is_host && !active->command.remote_high &&
           transfer->remote_address + reach <= remote_bytes && transfer->local_address + reach <= TW_L1_BYTES;
}

__attribute__((noinline)) static bool check_ends(tw_noc *noc, tw_active_transfer *active) {
    const tw_transfer *transfer = &active->command.transfer;
    const uint64_t remote_address = tw_remote_address(&active->command);
    const bool reads = transfer->kind == TW_TRANSFER_READ;
    const bool is_dram = active->only_remote.is_dram;
    const bool is_register = !is_dram && remote_address >= TW_REGISTERS_BASE && remote_address <= UINT32_MAX;
    if (noc->devices.check && (is_register || active->only_remote.is_host)) {
        return check_device(noc, active);
    }
    if (transfer->kind == TW_TRANSFER_INCREMENT && is_dram) {
        return tw_sim_fault(noc->sim, active->command.cause.processor, TW_FAULT_NOT_MODELLED,
                            "an atomic increment in DRAM is not modelled");
    }
    const bool moves_bytes = tw_moves_bytes(transfer);
    if (!moves_bytes && remote_address % 4 != 0) {
        return tw_sim_fault(noc->sim, active->command.cause.processor, TW_FAULT_MISALIGNED,
                            "a word at remote address 0x%X, which is no multiple of 4", transfer->remote_address);
    }
    if (!fits(noc, active, is_dram, remote_address, reads ? "source" : "destination") ||
        (moves_bytes && !fits(noc, active, false, transfer->local_address, reads ? "destination" : "source"))) {
        return false;
    }
    if (moves_bytes && !fits(noc, active, reads && is_dram, active->source_address, "source")) {
        return false;
    }
    if (is_dram) {
        map_bank(noc, active->only_remote.index,
                 transfer->remote_address + transfer->bytes + tw_transfer_alignment(transfer) - 1);
    }
    return true;
}

bool tw_noc_submit(tw_noc *noc, tw_noc_command *command, tw_transfer_tags tags) {
    tw_active_transfer *active = (tw_active_transfer *)command;
    active->only_remote = (tw_endpoint){0};
    active->old_word = 0;
    tw_transfer *transfer = &active->command.transfer;
    transfer->id = noc->transfers;
    noc->transfers += command->issuer != NULL;
    transfer->remotes = &active->only_remote;
    active->command.cause.transfer =
        command->issuer && !(noc->transfers >> TW_CAUSE_TRANSFER_BITS) ? noc->transfers : 0;
    if (!(transfer->is_multicast ? resolve_multicast(noc, active) : resolve_unicast(noc, active))) {
        return false;
    }
    TW_EMIT(noc->sim, TRANSFER_ISSUED, command->issuer, command->cause.cycle, .transfer = {transfer, 0, tags});
    active->is_device = false;
    active->source_address = source_address_of(transfer);
    if (!(is_well_inside(noc, active) || check_ends(noc, active)) || noc->sim->stopped) {
        return false;
    }
    tw_send_transfer(noc, active);
    return true;
}

static void add_tile(tw_noc *noc, tw_xy place, tw_endpoint endpoint) {
    noc->tiles[place.y][place.x].endpoint = endpoint;
    noc->tiles[place.y][place.x].exists = true;
}

void tw_noc_init(tw_noc *noc, tw_sim *sim, const tw_chip_spec *spec, tw_noc_client client) {
    tw_network_init(&noc->network, &sim->queue, spec->dram_bytes_per_10_cycles);
    noc->sim = sim;
    noc->spec = spec;
    noc->client = client;
    for (uint32_t core = 0; core < tw_chip_cores(spec); ++core) {
        const tw_endpoint endpoint = core_endpoint(spec, core % spec->grid_x, core / spec->grid_x);
        noc->routers[core] = endpoint.router;
        add_tile(noc, tw_core_virtual(core % spec->grid_x, core / spec->grid_x), endpoint);
    }
    for (uint32_t bank = 0; bank < spec->dram_banks; ++bank) {
        for (uint32_t port = 0; port < TW_DRAM_PORTS; ++port) {
            const tw_endpoint endpoint = {
                .is_dram = true, .index = (uint8_t)bank, .router = tw_dram_physical(bank, port)};
            add_tile(noc, tw_dram_virtual(bank, port), endpoint);
            noc->network.has_dram[endpoint.router.x] = true;
        }
    }
}

void tw_noc_reset(tw_noc *noc) {
    noc->transfers = 0;
    tw_network_reset(&noc->network);
}
