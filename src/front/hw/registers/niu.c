/* An NIU's registers, other than the one that starts a request. */
#include <string.h>

#include "front/hw/state.h"

enum { ENDPOINT_ID = 0x48, ERROR_COUNTS = 0x50, CLEAR_OUTSTANDING = 0x60, COUNTERS = 0x200 };
enum { ID_LOGICAL = 18, BROADCAST_COLUMNS = 2, BROADCAST_ROWS = 4, FIRST_TABLE = 6 };
enum { CLOCK_OFF = 1 << 12, REQUEST_FIFO = 1 << 16, TENSIX_TILE = 0x0100 };
enum { READ_WORDS_RECEIVED = 3, OUTSTANDING = 16, OUTGOING = 32, LAST_COUNTER = OUTGOING + TW_NOC_TRANSACTIONS - 1 };

/* By its index: 1 + the tw_niu_counter that a register shows, or 0. */
static const uint8_t shown_counters[OUTSTANDING] = {[0] = 1 + TW_ATOMICS_ACKNOWLEDGED,
                                                    [1] = 1 + TW_WRITES_ACKNOWLEDGED,
                                                    [2] = 1 + TW_READS_LANDED,
                                                    [10] = 1 + TW_WRITES_SENT,
                                                    [11] = 1 + TW_POSTED_WRITES_SENT};

static uint32_t noc_of(uint32_t address) { return address / TW_NIU_BYTES % TW_NOCS; }
static uint32_t counter_index(uint32_t address) { return (address % TW_NIU_BYTES - COUNTERS) / 4; }

void tw_niu_power_on(tw_hw_core *core) {
    for (size_t noc = 0; noc < TW_NOCS; ++noc) {
        core->registers.nius[noc].settings[0] = TW_NIU_TRANSLATES;
        core->registers.nius[noc].settings[ID_LOGICAL] = core->place.y << TW_NOC_COORDINATE_BITS | core->place.x;
    }
}

uint32_t tw_node_id(tw_xy router, uint32_t noc) {
    const uint32_t x = noc ? TW_ROUTERS_X - 1 - router.x : router.x;
    const uint32_t y = noc ? TW_ROUTERS_Y - 1 - router.y : router.y;
    return x | y << TW_NOC_COORDINATE_BITS | TW_ROUTERS_X << 12 | TW_ROUTERS_Y << 19 | (uint32_t)!noc << 28;
}

bool tw_find_niu_counter(uint32_t address, uint32_t *noc, tw_niu_counter *counter) {
    const uint32_t index = counter_index(address);
    const bool is_shown = tw_is_niu(address) && address % 4 == 0 && index < OUTSTANDING && shown_counters[index];
    *noc = noc_of(address);
    *counter = is_shown ? shown_counters[index] - 1U : TW_NIU_COUNTERS;
    return is_shown;
}

bool tw_find_transaction_counter(uint32_t address, tw_niu_counter *counter, uint32_t *transaction) {
    const uint32_t index = counter_index(address);
    *counter = index < OUTGOING ? TW_WRITES_ACKNOWLEDGED : TW_WRITES_SENT;
    *transaction = index % TW_NOC_TRANSACTIONS;
    return index >= OUTSTANDING && index <= LAST_COUNTER;
}

const uint32_t *tw_niu_counter_at(const tw_hw_core *core, uint32_t address) {
    const uint32_t noc = noc_of(address);
    const uint32_t index = counter_index(address);
    const tw_niu_counters *counters = &core->hw->chip->noc.counters[core->index][0][noc];
    if (index > LAST_COUNTER || index == READ_WORDS_RECEIVED) {
        return NULL;
    }
    if (index < OUTSTANDING) {
        return shown_counters[index] ? &counters->packets[shown_counters[index] - 1]
                                     : &core->registers.nius[noc].issued[index];
    }
    const struct tw_open_packets *open = &counters->transactions[index % TW_NOC_TRANSACTIONS];
    return index < OUTGOING ? &open->unanswered : &open->unsent;
}

/* Coordinates are always translated as the card's boot firmware has it, and its tables are not modelled. */
static bool is_modelled_setting(uint32_t index) {
    return index == ID_LOGICAL || index == ID_LOGICAL + 1 ||
           (index < FIRST_TABLE && index != BROADCAST_COLUMNS && index != BROADCAST_ROWS);
}

bool tw_peek_niu(const tw_hw_core *core, uint32_t address, uint32_t *value) {
    const uint32_t noc = noc_of(address);
    const uint32_t offset = address % TW_NIU_BYTES;
    const uint32_t in_buffer = offset < TW_COMMAND_BUFFERS * TW_COMMAND_STRIDE ? offset % TW_COMMAND_STRIDE : 0;
    const uint32_t *counter = tw_niu_counter_at(core, address);
    if (counter) {
        *value = counter_index(address) < OUTSTANDING ? *counter : (uint8_t)*counter;
    } else if (tw_is_command_buffer(address)) {
        memcpy(value, (const char *)&core->registers + tw_command_offset(address), sizeof *value);
    } else if (in_buffer == TW_NIU_NODE_ID) {
        *value = tw_node_id(core->hw->chip->noc.routers[core->index], noc);
    } else if (in_buffer == ENDPOINT_ID) {
        *value = noc << 24 | TENSIX_TILE << 8 | core->index;
    } else if (offset - ERROR_COUNTS < 12) {
        *value = 0;
    } else if (is_modelled_setting((offset - TW_NIU_CONFIG) / 4)) {
        *value = core->registers.nius[noc].settings[(offset - TW_NIU_CONFIG) / 4];
    } else {
        return false;
    }
    return true;
}

bool tw_write_niu(tw_hw_core *core, uint32_t address, uint32_t value) {
    const uint32_t offset = address % TW_NIU_BYTES;
    const uint32_t setting = (offset - TW_NIU_CONFIG) / 4;
    const bool keeps_mode = setting || (value & (CLOCK_OFF | TW_NIU_TRANSLATES | REQUEST_FIFO)) == TW_NIU_TRANSLATES;
    if (tw_is_command_buffer(address) && !tw_is_command_control(address)) {
        *tw_command_field(&core->registers, address) = value;
    } else if (offset == CLEAR_OUTSTANDING) {
        tw_niu_counters *counters = &core->hw->chip->noc.counters[core->index][0][noc_of(address)];
        for (uint32_t left = tw_bits(value, 0, TW_NOC_TRANSACTIONS); left; left &= left - 1) {
            counters->transactions[__builtin_ctz(left)].unanswered = 0;
        }
    } else if (is_modelled_setting(setting) && keeps_mode) {
        core->registers.nius[noc_of(address)].settings[setting] = value;
    } else {
        return false;
    }
    return true;
}
