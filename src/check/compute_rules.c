#include "check/compute_rules.h"

#include <string.h>

#include "check/compute.h"
#include "check/reporter.h"
#include "chip/decode.h"
#include "tile/vector/vector.h"

static const char *name_operation(tw_check *check, uint32_t word) {
#define NAME(name, text, uses_a, uses_b) text,
    static const char *const names[] = {TW_MATRIX_OPS(NAME)};
#undef NAME
    static const char *const broadcasts[] = {"", " with a row broadcast", " with a column broadcast",
                                             " with a scalar broadcast"};
    return TW_SAY(check, "%s%s", names[TW_MATRIX_OP_OF(word)], broadcasts[TW_MATRIX_AXIS_OF(word)]);
}

/* An untilize is a copy as far as math goes. */
static uint32_t operation_of(uint32_t word) {
    const uint32_t op = TW_MATRIX_OP_OF(word) == TW_MATRIX_UNTILIZE ? TW_MATRIX_COPY : TW_MATRIX_OP_OF(word);
    return TW_MATRIX_WORD(op, TW_MATRIX_AXIS_OF(word), 0, 0);
}

static void check_init(tw_check *check, const tw_processor_state *processor, uint32_t word) {
    const tw_core_compute *compute = tw_compute_of(check, processor->core);
    if (operation_of(word) != operation_of(compute->math_init)) {
        const tw_spot spot = tw_spot_of(check, processor);
        TW_ERROR_AT(check, COMPUTE_STATE, spot, compute->math_init_spot,
                    .message = TW_SAY(check, "%s is asked for, but the matrix unit does what its init said: %s",
                                      name_operation(check, word), name_operation(check, compute->math_init)),
                    .help = "call the operation's own init before it", .second = "the init");
    }
}

void tw_check_compute_call(tw_check *check, const tw_processor_state *processor, const tw_call_event *call) {
    tw_core_compute *compute = tw_compute_of(check, processor->core);
    switch (call->number) {
    case TW_CALL_UNPACK_FORMATS:
        for (tw_src src = TW_SRC_A; src <= TW_SRC_B; src++) {
            compute->format_spots[src] =
                call->args[src] == TW_NO_CB ? compute->format_spots[src] : tw_spot_of(check, processor);
        }
        break;
    case TW_CALL_PACK_FORMAT:
        compute->pack_format_spot = tw_spot_of(check, processor);
        compute->pack_order_spot = call->args[1] ? TW_NOWHERE : compute->pack_order_spot;
        break;
    case TW_CALL_MATH_INIT:
        compute->math_init = call->args[0];
        compute->math_init_spot = tw_spot_of(check, processor);
        break;
    case TW_CALL_VECTOR_INIT:
        tw_follow_vector_init(check, processor, call->args[0]);
        break;
    case TW_CALL_MATH:
        check_init(check, processor, call->args[0]);
        break;
    case TW_CALL_DEST_ACQUIRE:
    case TW_CALL_DEST_COMMIT:
        compute->is_acquired = call->number == TW_CALL_DEST_ACQUIRE;
        break;
    case TW_CALL_DEST_WAIT:
    case TW_CALL_DEST_RELEASE:
        compute->is_waited = call->number == TW_CALL_DEST_WAIT;
        break;
    default:
        break;
    }
}

static bool is_same_format(tw_dtype a, tw_dtype b) {
    return a == b || ((a == TW_INT32 || a == TW_UINT32) && (b == TW_INT32 || b == TW_UINT32));
}

static uint32_t operation_unpacked(const tw_check *check, uint32_t processor) {
    return TW_MATRIX_OP_OF(tw_chip_processor(check->chip, processor)->registers[TW_A0]);
}

bool tw_check_unpack_format(tw_check *check, tw_spot spot, const tw_job_event *event) {
    const tw_unpack_job *job = &event->job->unpack;
    const uint32_t core = tw_core_of(spot.processor);
    const tw_dtype held = check->setups[core].cbs[event->cb].dtype;
    if (held == TW_FLOAT32 && (tw_kernel_of(check, spot.processor)->compute.unpack_to_dest >> event->cb & 1) &&
        operation_unpacked(check, spot.processor) >= TW_MATRIX_ADD) {
        TW_ERROR_AT(
            check, COMPUTE_STATE, spot, TW_NOWHERE,
            .message =
                TW_SAY(check, "CB %u is set to unpack to Dest, so it reaches the matrix unit garbled", event->cb),
            .help = "copy it to Dest and use the vector unit, or feed the matrix unit from a CB in the default mode");
        return false;
    }
    if (is_same_format(held, job->dtype)) {
        return true;
    }
    TW_ERROR_AT(check, COMPUTE_STATE, spot, check->cores[core].compute->format_spots[job->src],
                .message = TW_SAY(check, "CB %u holds %s, but Src%c is set up for %s", event->cb, tw_dtype_name(held),
                                  'A' + job->src, tw_dtype_name(job->dtype)),
                .help = "call reconfig_data_format() first; a matmul and a row sum put their first operand in SrcB",
                .second = "sets the format");
    return false;
}

void tw_set_pack_order(tw_check *check, const tw_processor_state *processor, tw_note order) {
    tw_core_compute *compute = tw_compute_of(check, processor->core);
    compute->pack_order_spot = order == TW_NOTE_PACKS_TILES ? TW_NOWHERE : tw_spot_of(check, processor);
    compute->packs_rows = order == TW_NOTE_PACKS_ROWS;
}

static void check_pack_order(tw_check *check, tw_spot spot, const tw_pack_job *job) {
    const tw_core_compute *compute = check->cores[tw_core_of(spot.processor)].compute;
    const bool rows = compute->packs_rows;
    if (compute->pack_order_spot.site && !job->row_bytes && (rows || !compute->registers.dest[job->dest].is_tilized)) {
        TW_ERROR_AT(
            check, COMPUTE_STATE, spot, compute->pack_order_spot,
            .message = TW_SAY(check, "a tile is packed while the packer is still set up to %s, which scrambles it",
                              rows ? "untilize" : "tilize"),
            .help = TW_SAY(check, "call %s_uninit() first", rows ? "pack_untilize" : "tilize"), .second = "the init");
    }
}

bool tw_check_pack_format(tw_check *check, tw_spot spot, const tw_job_event *event) {
    check_pack_order(check, spot, &event->job->pack);
    const uint32_t core = tw_core_of(spot.processor);
    const tw_dtype held = check->setups[core].cbs[event->cb].dtype;
    if (is_same_format(held, event->job->pack.dtype)) {
        return true;
    }
    TW_ERROR_AT(check, COMPUTE_STATE, spot, check->cores[core].compute->pack_format_spot,
                .message = TW_SAY(check, "CB %u holds %s, but the packer is set up for %s", event->cb,
                                  tw_dtype_name(held), tw_dtype_name(event->job->pack.dtype)),
                .help = "call pack_reconfig_data_format() first", .second = "sets the format");
    return false;
}

void tw_check_dest_is_held(tw_check *check, const tw_processor_state *processor) {
    const tw_core_compute *compute = check->cores[processor->core].compute;
    const bool packs = processor->kind == TW_PACK;
    if (!(packs ? compute->is_waited : compute->is_acquired)) {
        const tw_spot spot = tw_spot_of(check, processor);
        TW_ERROR_AT(check, DEST, spot, TW_NOWHERE,
                    .message = packs ? "pack uses Dest while math may still be writing it"
                                     : "math uses Dest while pack may still be reading it",
                    .help = packs ? "put it between tile_regs_wait() and tile_regs_release()"
                                  : "put it between tile_regs_acquire() and tile_regs_commit()");
    }
}

bool tw_loses_bits(tw_check *check, const tw_processor_state *processor, const tw_job_event *event) {
    const tw_unpack_job *job = &event->job->unpack;
    if (job->dtype != TW_FLOAT32 || job->direct || operation_unpacked(check, processor->id) >= TW_MATRIX_ADD) {
        return false;
    }
    tw_chip_settle(check->chip, processor->core);
    const uint8_t *tile = tw_chip_l1(check->chip, processor->core) + job->address;
    uint32_t bits = 0;
    for (size_t row = 0; row < TW_TILE; row++) {
        uint32_t values[TW_TILE];
        memcpy(values, tile + row * (job->row_bytes ? job->row_bytes : sizeof values), sizeof values);
        for (uint32_t column = 0; column < TW_TILE; column++) {
            bits |= values[column];
        }
    }
    return bits & (event->job->fp32_dest ? 0x1FFFU : 0xFFFFU);
}

void tw_check_precision(tw_check *check, tw_spot pack, tw_spot cut_at, const tw_job_event *event) {
    if (cut_at.site && event->job->pack.dtype == TW_FLOAT32) {
        TW_NOTE_AT(check, PRECISION, cut_at, pack,
                   .message = TW_SAY(check, "fp32 values keep %u of their 23 mantissa bits on their way to CB %u",
                                     event->job->fp32_dest ? 10 : 7, event->cb),
                   .help = "set fp32_dest_acc_en, and unpack_to_dest_mode of the input CB to UnpackToDestFp32",
                   .first = "cuts them in a source register", .second = "packs the result as fp32");
    }
}

void tw_check_accuracy(tw_check *check, const tw_processor_state *processor, uint32_t vector_word) {
    const tw_vector_facts facts = tw_vector_describe(vector_word);
    if (facts.accuracy != TW_ACCURACY_APPROXIMATE) {
        return;
    }
    const tw_spot spot = tw_spot_of(check, processor);
    TW_NOTE_AT(
        check, PRECISION, spot, TW_NOWHERE,
        .message =
            facts.card_error > 0
                ? TW_SAY(check, "the approximate %s is computed accurately here; on the card its %s error reaches %.2g",
                         facts.name, facts.error_is_absolute ? "absolute" : "relative", (double)facts.card_error)
                : TW_SAY(check, "the approximate %s is computed accurately here; the card is coarser", facts.name),
        .help = "allow for that in tolerances, or call the exact form");
}
