/* Turns the fields of a command buffer into a transfer. */
#include "front/hw/waits.h"
#include "noc/atomics.h"

typedef struct {
    uint32_t low, high, coordinates;
} noc_address;

/* A read takes from `target` and gives to `back`. A write does too, unless it is inline and so goes to `target`. */
typedef struct {
    noc_address target, back;
    uint32_t tag, control, length, length_high, data, exclude;
} command_buffer;

enum { ATOMIC = 1, WRITE = 2, RESERVED_TYPE = 3 };
enum {
    BYTE_ENABLES = 1 << 2,
    INLINE = 1 << 3,
    ANSWERED = 1 << 4,
    MULTICAST = 1 << 5,
    LINKED = 1 << 6,
    STATIC_CHANNEL = 1 << 7,
    INCLUDES_SOURCE = 1 << 17
};
enum { TO_OVERLAY = 1 << 6, STORES_HEADER = 1 << 9, EXCLUDES = 1 << 22, MOST_BYTES = 255 * TW_COST_PACKET_BYTES };

/* The counters that tw_niu_registers keeps. Each of a pair is for non-posted requests and then for posted ones. */
enum {
    ACCEPTED = 4,
    READS_SENT = 5,
    ATOMICS_SENT = 6,
    WORDS_SENT = 8,
    WRITES_STARTED = 12,
    READS_STARTED = 14,
    ATOMICS_STARTED = 15
};

static tw_transfer_kind kind_of(uint32_t control) {
    if (control & WRITE) {
        return control & INLINE ? TW_TRANSFER_INLINE_WRITE : TW_TRANSFER_WRITE;
    }
    return control & ATOMIC ? TW_TRANSFER_INCREMENT : TW_TRANSFER_READ;
}

/* A register takes a whole word, whatever the enables say. */
static void apply_byte_enables(const command_buffer *buffer, tw_noc_command *command) {
    tw_transfer *transfer = &command->transfer;
    if (transfer->kind == TW_TRANSFER_INLINE_WRITE) {
        command->byte_enables = tw_bits(buffer->length, transfer->remote_address & 28, 4);
    } else if (transfer->remote_address >= TW_REGISTERS_BASE) {
        transfer->bytes = 4;
    } else {
        command->is_masked = true;
        command->byte_enables = (uint64_t)buffer->length_high << 32 | buffer->length;
        transfer->bytes = command->byte_enables ? 64 - (uint32_t)__builtin_clzll(command->byte_enables) : 0;
        transfer->local_address &= ~15U;
        transfer->remote_address &= ~15U;
    }
}

static void fill_command(const command_buffer *buffer, const tw_processor *p, uint32_t noc, tw_noc_command *command) {
    const uint32_t control = buffer->control;
    const tw_transfer_kind kind = kind_of(control);
    const noc_address *remote = kind == TW_TRANSFER_WRITE ? &buffer->back : &buffer->target;
    const noc_address *local = kind == TW_TRANSFER_WRITE ? &buffer->target : &buffer->back;
    const bool moves_bytes = kind == TW_TRANSFER_READ || kind == TW_TRANSFER_WRITE;
    *command = (tw_noc_command){
        .transfer = {.kind = kind,
                     .noc = (uint8_t)noc,
                     .virtual_channel = (uint8_t)(control & STATIC_CHANNEL ? tw_bits(control, 13, 3) : 0),
                     .transaction = (uint8_t)tw_bits(buffer->tag, 10, 4),
                     .is_multicast = control & MULTICAST,
                     .loops_back = control & INCLUDES_SOURCE,
                     .is_linked = control & LINKED,
                     .is_posted = kind != TW_TRANSFER_READ && !(control & ANSWERED),
                     .start = tw_corner_of(remote->coordinates, (control & MULTICAST) != 0),
                     .end = tw_corner_of(remote->coordinates, 0),
                     .local_address = kind == TW_TRANSFER_INLINE_WRITE ? 0 : local->low,
                     .remote_address = remote->low,
                     .bytes = moves_bytes ? buffer->length : 4,
                     .value = moves_bytes ? 0 : buffer->data},
        .core = (uint8_t)p->state.core,
        .atomic = kind == TW_TRANSFER_INCREMENT ? (uint16_t)buffer->length : 0,
        .remote_high = remote->high,
        .cause = tw_cause_of(p),
        .issuer = tw_hw_of(p)->kernel.is_heard ? &p->state : NULL};
    if (kind == TW_TRANSFER_INLINE_WRITE || (kind == TW_TRANSFER_WRITE && control & BYTE_ENABLES)) {
        apply_byte_enables(buffer, command);
    }
}

static const char *find_gap(const command_buffer *buffer, const tw_transfer *transfer, tw_xy home) {
    const noc_address *local = transfer->kind == TW_TRANSFER_WRITE ? &buffer->target : &buffer->back;
    const tw_xy answered_to = tw_corner_of(local->coordinates, 0);
    if ((buffer->control & RESERVED_TYPE) == RESERVED_TYPE ||
        (transfer->kind == TW_TRANSFER_READ && transfer->is_multicast)) {
        return "of a reserved type";
    }
    if (buffer->control >> 31) {
        return "that accumulates in L1 (NOC_CMD_L1_ACC_AT_EN)";
    }
    if (buffer->tag & (TO_OVERLAY | STORES_HEADER)) {
        return "to the overlay, or with NOC_PACKET_TAG_HEADER_STORE";
    }
    if (transfer->is_multicast && buffer->exclude & EXCLUDES) {
        return "that leaves out a part of its rectangle (NOC_BRCST_EXCLUDE)";
    }
    if (transfer->kind == TW_TRANSFER_INCREMENT && !tw_atomic_is_modelled((uint16_t)buffer->length)) {
        return "for an atomic that adds floats or has a reserved opcode";
    }
    if (transfer->kind != TW_TRANSFER_INLINE_WRITE && !transfer->is_posted &&
        (answered_to.x != home.x || answered_to.y != home.y)) {
        return "whose reply goes to another tile than its own";
    }
    return transfer->bytes > MOST_BYTES ? "of more than 255 packets" : NULL;
}

static bool check_command(const tw_hw_processor *own, const command_buffer *buffer, const tw_transfer *transfer) {
    const char *gap = find_gap(buffer, transfer, own->core->place);
    if (gap) {
        return TW_RAISE(&own->base, NOT_MODELLED, "a NoC request %s is not modelled", gap);
    }
    const bool returns_word = transfer->kind == TW_TRANSFER_INCREMENT && !transfer->is_posted;
    return !returns_word || transfer->local_address <= TW_L1_BYTES - 4 ||
           TW_RAISE(&own->base, BUS_ERROR, "an atomic's reply goes to 0x%X, which is not in L1",
                    transfer->local_address);
}

static void count_issue(uint32_t *issued, const tw_transfer *transfer) {
    const uint32_t packets = tw_packets_of(transfer);
    issued[ACCEPTED] += packets;
    if (transfer->kind == TW_TRANSFER_READ) {
        issued[READS_STARTED] += packets;
        issued[READS_SENT] += packets;
    } else if (transfer->kind == TW_TRANSFER_INCREMENT) {
        issued[ATOMICS_STARTED] += !transfer->is_posted;
        ++issued[ATOMICS_SENT + transfer->is_posted];
    } else {
        issued[WRITES_STARTED + transfer->is_posted] += packets;
        issued[WORDS_SENT + transfer->is_posted] +=
            transfer->kind == TW_TRANSFER_WRITE ? tw_divide_up(transfer->bytes, TW_COST_FLIT_BYTES) : 0;
    }
}

/* Kept apart, so that other stores to registers need no stack frame. */
__attribute__((noinline)) static tw_step_result send_request(tw_hw_processor *own, uint32_t address) {
    tw_processor *p = &own->base;
    tw_chip *chip = tw_chip_of(p);
    const uint32_t noc = address / TW_NIU_BYTES % TW_NOCS;
    const command_buffer *buffer = (const void *)tw_command_field(&own->core->registers, address - TW_COMMAND_CONTROL);
    if (!tw_is_compute(p) && !tw_await_niu(p, noc, buffer->control & MULTICAST)) {
        return TW_STEP_HALTS;
    }
    tw_noc_command *command = tw_noc_next_command(&chip->noc);
    if (!command) {
        return TW_STEP_HALTS;
    }
    fill_command(buffer, p, noc, command);
    command->transfer.command_buffer = (uint8_t)(address / TW_COMMAND_STRIDE % TW_COMMAND_BUFFERS);
    if (!check_command(own, buffer, &command->transfer) || !tw_noc_submit(&chip->noc, command, (tw_transfer_tags){0})) {
        return TW_STEP_HALTS;
    }
    count_issue(own->core->registers.nius[noc].issued, &command->transfer);
    if (command->transfer.kind != TW_TRANSFER_READ) { /* a read may be a turn of a loop that polls another core */
        ++own->core->hw->progress;
        tw_note_progress(chip);
    }
    /* In dynamic mode, the other processor may be waiting for a counter that has just risen. */
    tw_niu_changed(p->core, noc, p->state.cycle, &command->cause);
    ++p->state.cycle;
    return TW_STEP_DONE;
}

tw_step_result tw_start_request(tw_hw_processor *own, uint32_t address, uint32_t value) {
    if (!(value & 1)) {
        ++own->base.state.cycle;
        return TW_STEP_DONE;
    }
    return tw_catch_up(&own->base) ? send_request(own, address) : TW_STEP_EARLY;
}
