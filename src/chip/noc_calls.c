/* The calls that start transfers and wait for them: what a NoC address means, and what the chip cannot do. */
#include "chip/calls.h"
#include "chip/polling.h"
#include "chip/transfers.h"

enum { PCIE_BIT = 28, L1_ALIGNMENT = 16, DRAM_READ_ALIGNMENT = 64, WORKER_ROWS = 10 };

static tw_xy corner(uint32_t high, uint32_t which) {
    const uint32_t fields = high >> (TW_NOC_LOCAL_BITS - 32 + which * 2 * TW_NOC_COORDINATE_BITS);
    const uint32_t mask = (1U << TW_NOC_COORDINATE_BITS) - 1;
    return (tw_xy){(uint8_t)(fields & mask), (uint8_t)(fields >> TW_NOC_COORDINATE_BITS & mask)};
}

static uint32_t row_of(uint32_t y) { return y - tw_worker_virtual(0, 0).y; }

static bool find_endpoint(const tw_chip_spec *spec, tw_xy place, tw_endpoint *endpoint) {
    const uint32_t column = tw_column_of(place.x);
    const uint32_t row = row_of(place.y);
    if (column < spec->grid_x && row < spec->grid_y) {
        *endpoint = (tw_endpoint){false, (uint8_t)(row * spec->grid_x + column), tw_worker_physical(spec, column, row)};
        return true;
    }
    const tw_xy origin = tw_dram_virtual(0, 0);
    const uint32_t bank = 4U * (uint32_t)(place.x - origin.x) + (uint32_t)(place.y - origin.y) / TW_DRAM_PORTS;
    if (place.x < origin.x || place.y < origin.y || place.y >= origin.y + 4 * TW_DRAM_PORTS ||
        bank >= spec->dram_banks) {
        return false;
    }
    *endpoint =
        (tw_endpoint){true, (uint8_t)bank, tw_dram_physical(bank, (uint32_t)(place.y - origin.y) % TW_DRAM_PORTS)};
    return true;
}

static bool aim_unicast(tw_chip *chip, tw_flight *flight) {
    tw_transfer *seen = &flight->seen;
    if (!find_endpoint(chip->spec, seen->end, &flight->only_remote)) {
        return tw_raise(chip, flight->issuer, TW_FAULT_MISALIGNED,
                        "NoC coordinates (%u,%u) name no worker core and no DRAM bank of the %s", seen->end.x,
                        seen->end.y, chip->spec->name);
    }
    seen->remote_count = 1;
    return true;
}

/* The distances from `home` of the coordinates from `start` to `end`, going the NoC's way round the ring. */
static uint32_t span_of(uint32_t noc, uint32_t home, uint32_t start, uint32_t end, uint32_t size) {
    const uint32_t first = tw_steps(noc, home, start, size);
    const uint64_t run = ((2ULL << tw_steps(noc, start, end, size)) - 1) << first;
    return (uint32_t)((run | run >> size) & ((1U << size) - 1));
}

/* Keeps the list sorted by distance. */
static void add_receiver(tw_flight *flight, tw_endpoint *receivers, tw_endpoint added) {
    const tw_xy home = flight->issuer->core->router;
    const uint32_t hops = tw_hops(tw_noc_of(flight), home, added.router);
    uint32_t place = flight->seen.remote_count++;
    for (; place && tw_hops(tw_noc_of(flight), home, receivers[place - 1].router) > hops; --place) {
        receivers[place] = receivers[place - 1];
    }
    receivers[place] = added;
}

static bool aim_multicast(tw_chip *chip, tw_flight *flight) {
    const tw_chip_spec *spec = chip->spec;
    tw_transfer *seen = &flight->seen;
    if (tw_max(seen->start.x, seen->end.x) >= TW_ROUTERS_X || tw_max(seen->start.y, seen->end.y) >= TW_ROUTERS_Y) {
        return tw_raise(chip, flight->issuer, TW_FAULT_MISALIGNED,
                        "the multicast corners (%u,%u) and (%u,%u) are not both on the grid", seen->start.x,
                        seen->start.y, seen->end.x, seen->end.y);
    }
    tw_endpoint *receivers = tw_take_block(chip, TW_MAX_WORKERS * sizeof *receivers);
    if (!receivers) {
        return false;
    }
    const uint32_t noc = tw_noc_of(flight);
    const tw_xy home = flight->issuer->core->router;
    seen->remotes = receivers;
    flight->tree = (tw_tree){
        span_of(noc, home.x, tw_physical_x(spec, seen->start.x), tw_physical_x(spec, seen->end.x), TW_ROUTERS_X),
        span_of(noc, home.y, seen->start.y, seen->end.y, TW_ROUTERS_Y)};
    for (uint32_t row = 0; row < WORKER_ROWS; ++row) {
        const uint32_t down = tw_steps(noc, home.y, tw_worker_physical(spec, 0, row).y, TW_ROUTERS_Y);
        for (uint32_t column = 0; (flight->tree.rows >> down & 1) && column < spec->tensix_columns; ++column) {
            const uint32_t across = tw_steps(noc, home.x, spec->physical_x[column], TW_ROUTERS_X);
            if (!(flight->tree.columns >> across & 1) || (!across && !down && !(seen->flags & TW_NOC_LOOPBACK))) {
                continue;
            }
            if (column < spec->grid_x) {
                add_receiver(flight, receivers,
                             (tw_endpoint){false, (uint8_t)(row * spec->grid_x + column),
                                           tw_worker_physical(spec, column, row)});
            } else {
                ++seen->idle_receivers;
            }
        }
    }
    return true;
}

static bool fits(tw_chip *chip, const tw_flight *flight, bool is_dram, uint64_t address, const char *side) {
    const uint32_t bytes = flight->seen.bytes;
    if (!is_dram && address >= TW_PRIVATE_BASE && address <= UINT32_MAX) {
        const bool is_register = address >= TW_REGISTERS_BASE;
        return tw_raise(chip, flight->issuer, is_register ? TW_FAULT_NOT_MODELLED : TW_FAULT_ADDRESS,
                        "the transfer's %s, 0x%llX, is %s", side, (unsigned long long)address,
                        is_register ? "a hardware register, which is not modelled"
                                    : "in private RAM (the stack or a global), which the NoC cannot reach");
    }
    return address + bytes <= (is_dram ? TW_DRAM_BANK_BYTES : TW_L1_BYTES) ||
           tw_raise(chip, flight->issuer, TW_FAULT_ADDRESS,
                    "the transfer's %s, %u B at 0x%llX, goes past the end of %s", side, bytes,
                    (unsigned long long)address, is_dram ? "its DRAM bank" : "L1");
}

static bool check_ends(tw_chip *chip, tw_flight *flight, uint64_t remote_address) {
    const tw_transfer *seen = &flight->seen;
    const bool reads = seen->kind == TW_TRANSFER_READ;
    const bool is_dram = flight->only_remote.is_dram;
    if (seen->kind == TW_TRANSFER_INCREMENT && is_dram) {
        return tw_raise(chip, flight->issuer, TW_FAULT_NOT_MODELLED, "an atomic increment in DRAM is not modelled");
    }
    const bool moves_bytes = reads || seen->kind == TW_TRANSFER_WRITE;
    if (!moves_bytes && remote_address % 4 != 0) {
        return tw_raise(chip, flight->issuer, TW_FAULT_MISALIGNED,
                        "a word at remote address 0x%X, which is no multiple of 4", seen->remote_address);
    }
    if (!fits(chip, flight, is_dram, remote_address, reads ? "source" : "destination") ||
        (moves_bytes && !fits(chip, flight, false, seen->local_address, reads ? "destination" : "source"))) {
        return false;
    }
    /* The hardware takes the low bits of both ends from the destination. */
    const uint32_t low_bits = (reads && is_dram ? DRAM_READ_ALIGNMENT : L1_ALIGNMENT) - 1;
    const uint32_t source = reads ? seen->remote_address : seen->local_address;
    flight->source_address = (source & ~low_bits) | ((reads ? seen->local_address : seen->remote_address) & low_bits);
    if (moves_bytes && !fits(chip, flight, reads && is_dram, flight->source_address, "source")) {
        return false;
    }
    if (is_dram && !tw_chip_dram(chip, flight->only_remote.index, seen->remote_address + seen->bytes + low_bits)) {
        tw_end(chip, TW_ENDED_OUT_OF_MEMORY);
    }
    return !chip->stopped;
}

static void charge_issue(tw_processor *p, tw_transfer_kind kind, uint32_t flags) {
    const bool reads = kind == TW_TRANSFER_READ;
    const bool has_loop = (flags & TW_NOC_RUNTIME_LENGTH) && !(flags & TW_NOC_PAGE);
    const bool is_short = reads || (flags & (TW_NOC_PAGE | TW_NOC_STATEFUL));
    p->seen.cycle += (is_short ? TW_COST_ISSUE : TW_COST_WRITE_ISSUE) + (has_loop ? TW_COST_PACKET_LOOP : 0);
    if (reads && !(flags & TW_NOC_PAGE)) {
        p->seen.cycle = tw_max64(p->seen.cycle, p->next_read_cycle);
        p->next_read_cycle = p->seen.cycle + TW_COST_READ_INTERVAL;
    }
}

static bool issue(tw_chip *chip, tw_processor *p, tw_transfer_kind kind) {
    const uint32_t *args = tw_arguments(p);
    const bool moves_bytes = kind == TW_TRANSFER_READ || kind == TW_TRANSFER_WRITE;
    const uint32_t flags = kind == TW_TRANSFER_READ ? args[4] & ~(TW_NOC_MULTICAST | TW_NOC_POSTED) : args[4];
    const bool multicast = flags & TW_NOC_MULTICAST;
    if (tw_is_compute(p) || (args[1] >> PCIE_BIT & 1)) {
        return tw_raise(chip, p, TW_FAULT_NOT_MODELLED, "a NoC transfer %s is not modelled",
                        tw_is_compute(p) ? "by a compute thread" : "over PCIe");
    }
    if (tw_interface_at(&chip->network, flags & TW_NOC_INDEX_MASK, p->core->router)->unsent[tw_lane_of(flags)]) {
        return tw_block(p, (tw_wait){.kind = TW_WAITS_FOR_PORT, .object = flags & TW_NOC_INDEX_MASK});
    }
    tw_flight *flight = tw_take_block(chip, sizeof *flight);
    if (!flight) {
        return false;
    }
    *flight = (tw_flight){.seen = {.id = chip->transfers++,
                                   .kind = kind,
                                   .issuer = p->seen.id,
                                   .flags = flags,
                                   .local_address = moves_bytes ? args[2] : 0,
                                   .remote_address = args[0],
                                   .bytes = moves_bytes ? args[3] : 4,
                                   .value = moves_bytes ? 0 : args[2],
                                   .num_dests = multicast ? args[5] : 1,
                                   .start = corner(args[1], multicast),
                                   .end = corner(args[1], 0),
                                   .remotes = &flight->only_remote,
                                   .issued_cycle = p->seen.cycle},
                          .issuer = p,
                          .cause = tw_cause_of(p),
                          .byte_enables = args[3] & 15};
    flight->cause.transfer = chip->transfers;
    if (!(multicast ? aim_multicast(chip, flight) : aim_unicast(chip, flight))) {
        return false;
    }
    if (tw_is_heard(chip, TW_EVENT_ISSUED)) {
        tw_emit(chip, &(tw_event){TW_EVENT_ISSUED, &p->seen, p->seen.cycle, .transfer = {&flight->seen, 0}});
    }
    if (!check_ends(chip, flight, (uint64_t)(args[1] % (1U << (TW_NOC_LOCAL_BITS - 32))) << 32 | args[0])) {
        return false;
    }
    charge_issue(p, kind, flags);
    tw_start_flight(chip, flight);
    return true;
}

bool tw_call_NOC_READ(tw_chip *chip, tw_processor *p) { return issue(chip, p, TW_TRANSFER_READ); }
bool tw_call_NOC_WRITE(tw_chip *chip, tw_processor *p) { return issue(chip, p, TW_TRANSFER_WRITE); }
bool tw_call_NOC_WRITE_INLINE(tw_chip *chip, tw_processor *p) { return issue(chip, p, TW_TRANSFER_INLINE_WRITE); }
bool tw_call_NOC_INCREMENT(tw_chip *chip, tw_processor *p) { return issue(chip, p, TW_TRANSFER_INCREMENT); }

static bool names_milestone(tw_chip *chip, const tw_processor *p) {
    const uint32_t *args = tw_arguments(p);
    return (args[0] < TW_NOC_MILESTONES && args[1] < TW_NOCS &&
            (args[2] < TW_NOC_TRANSACTIONS || args[2] == TW_ANY_TRANSACTION)) ||
           tw_raise(chip, p, TW_FAULT_ADDRESS, "a wait on NoC %u, transaction id %d: there are %u NoCs and %u ids",
                    args[1], (int32_t)args[2], TW_NOCS, TW_NOC_TRANSACTIONS);
}

bool tw_call_NOC_WAIT(tw_chip *chip, tw_processor *p) {
    tw_wait wait;
    if (!names_milestone(chip, p)) {
        return false;
    }
    if (!tw_noc_wait_is_over(p, tw_arguments(p), &wait)) {
        return tw_block(p, wait);
    }
    p->seen.cycle += TW_COST_NOC_WAIT;
    return true;
}

bool tw_call_NOC_TEST(tw_chip *chip, tw_processor *p) {
    tw_wait wait;
    if (!names_milestone(chip, p)) {
        return false;
    }
    p->x[TW_A0] = tw_noc_wait_is_over(p, tw_arguments(p), &wait);
    if (!p->x[TW_A0]) { /* the answer will change with no word written, so the loop may not be parked */
        tw_poll_disarm(p);
    }
    p->seen.cycle += TW_COST_NOC_WAIT;
    return true;
}
