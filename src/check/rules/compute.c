#include "check/rules/compute.h"

#include <string.h>

#include "check/explain/reporter.h"
#include "check/order/handovers.h"
#include "check/tiles/jobs.h"
#include "tile/formats/vector_words.h"

static const char *name_operation(tw_check *check, uint32_t word) {
#define NAME(name, text, uses_a, uses_b) text,
    static const char *const names[] = {TW_MATRIX_OPS(NAME)};
#undef NAME
    static const char *const broadcasts[] = {"", " with a row broadcast", " with a column broadcast",
                                             " with a scalar broadcast"};
    return tw_say(check, "%s%s", names[TW_MATRIX_OP_OF(word)], broadcasts[TW_MATRIX_AXIS_OF(word)]);
}

/* An untilize is a copy as far as math goes. */
static uint32_t operation_of(uint32_t word) {
    const uint32_t op = TW_MATRIX_OP_OF(word) == TW_MATRIX_UNTILIZE ? TW_MATRIX_COPY : TW_MATRIX_OP_OF(word);
    return TW_MATRIX_WORD(op, TW_MATRIX_AXIS_OF(word), 0, 0);
}

void tw_check_matrix_init(tw_check *check, const tw_processor_state *processor, uint32_t word) {
    const tw_core_compute *compute = check->cores[processor->core].compute;
    if (operation_of(word) != operation_of(compute->math_init)) {
        const tw_call_site site = tw_call_site_of(check, processor);
        TW_ERROR_AT(check, COMPUTE_STATE, site, compute->math_init_site,
                    .message = tw_say(check, "%s is asked for, but the matrix unit does what its init said: %s",
                                      name_operation(check, word), name_operation(check, compute->math_init)),
                    .help = "call the operation's own init before it", .second = "the init");
    }
}

static void set_pack_order(tw_core_compute *compute, tw_pack_order order, tw_call_site site) {
    compute->pack_order_site = order == TW_PACKS_TILES ? TW_NOWHERE : site;
    compute->packs_rows = order == TW_PACKS_ROWS;
    compute->block_inits.of[TW_BLOCK_UNTILIZE].site = TW_NOWHERE;
}

void tw_follow_setup(tw_check *check, const tw_processor_state *processor, const tw_setup_event *setup) {
    tw_core_compute *compute = tw_compute_of(check, processor->core);
    if (!compute) {
        return;
    }
    switch (setup->kind) {
    case TW_SET_SRC_FORMAT:
        compute->format_sites[setup->value] = tw_call_site_of(check, processor);
        break;
    case TW_SET_PACK_FORMAT:
        compute->pack_format_site = tw_call_site_of(check, processor);
        if (setup->value) {
            set_pack_order(compute, TW_PACKS_TILES, TW_NOWHERE);
        }
        break;
    case TW_SET_PACK_ORDER:
        set_pack_order(compute, setup->value, tw_call_site_of(check, processor));
        break;
    case TW_SET_UNPACK_PATH:
        compute->block_inits.cb = setup->value;
        compute->block_inits.cb_site = tw_call_site_of(check, processor);
        break;
    case TW_SET_PACK_MASK:
        compute->pack_mask = (uint8_t)setup->value;
        compute->pack_mask_site = tw_call_site_of(check, processor);
        break;
    case TW_SET_MATRIX_OP:
        compute->math_init = setup->value;
        compute->math_init_site = tw_call_site_of(check, processor);
        break;
    case TW_SET_OWN_CONSTANT:
    case TW_SET_OWN_TWO:
        tw_follow_own_constant(check, processor, setup->value, setup->kind == TW_SET_OWN_TWO);
        break;
    case TW_SET_RUNNING_VALUES:
        tw_follow_running_values(check, processor);
        break;
    case TW_USE_RUNNING_VALUES:
        tw_check_running_values(check, processor);
        break;
    case TW_USE_VECTOR_ROUTINE:
        tw_check_vector_routine(check, processor, setup->value);
        break;
    case TW_USE_OWN_CONSTANT:
        tw_check_own_constant(check, processor, setup->value);
        break;
    case TW_SET_VECTOR_OP:
        tw_follow_vector_init(check, processor, setup->value);
        break;
    }
}

static bool is_same_format(tw_dtype a, tw_dtype b) {
    return a == b || ((a == TW_INT32 || a == TW_UINT32) && (b == TW_INT32 || b == TW_UINT32));
}

bool tw_check_unpack_format(tw_check *check, tw_call_site site, const tw_job_event *event) {
    const tw_unpack_job *job = &event->job->unpack;
    const uint32_t core = tw_core_of(site.processor);
    const tw_dtype held = check->info->cores[core].cbs[event->cb].dtype;
    if (held == TW_FLOAT32 && (check->info->cores[core].unpack_to_dest >> event->cb & 1) &&
        TW_MATRIX_OP_OF(event->intent) >= TW_MATRIX_ADD) {
        TW_ERROR_AT(
            check, COMPUTE_STATE, site, TW_NOWHERE,
            .message =
                tw_say(check, "CB %u is set to unpack to Dest, so it reaches the matrix unit garbled", event->cb),
            .help = "copy it to Dest and use the vector unit, or feed the matrix unit from a CB in the default mode");
        return false;
    }
    if (is_same_format(held, job->dtype)) {
        return true;
    }
    TW_ERROR_AT(check, COMPUTE_STATE, site, check->cores[core].compute->format_sites[job->src],
                .message = tw_say(check, "CB %u holds %s, but Src%c is set up for %s", event->cb, tw_dtype_name(held),
                                  'A' + job->src, tw_dtype_name(job->dtype)),
                .help = "call reconfig_data_format() first; a matmul and a row sum put their first operand in SrcB",
                .second = "sets the format");
    return false;
}

static void check_pack_order(tw_check *check, tw_call_site site, const tw_pack_job *job) {
    const tw_core_compute *compute = check->cores[tw_core_of(site.processor)].compute;
    const bool rows = compute->packs_rows;
    if (compute->pack_order_site.stack && !job->row_bytes && (rows || !compute->registers.dest[job->dest].is_tilized)) {
        TW_ERROR_AT(
            check, COMPUTE_STATE, site, compute->pack_order_site,
            .message = tw_say(check, "a tile is packed while the packer is still set up to %s, which scrambles it",
                              rows ? "untilize" : "tilize"),
            .help = tw_say(check, "call %s_uninit() first", rows ? "pack_untilize" : "tilize"), .second = "the init");
    } else if (!compute->pack_order_site.stack || rows) {
        tw_check_tilize_ended(check, tw_core_of(site.processor));
    }
}

bool tw_check_pack_format(tw_check *check, tw_call_site site, const tw_job_event *event) {
    check_pack_order(check, site, &event->job->pack);
    const uint32_t core = tw_core_of(site.processor);
    const tw_dtype held = check->info->cores[core].cbs[event->cb].dtype;
    if (is_same_format(held, event->job->pack.dtype)) {
        return true;
    }
    TW_ERROR_AT(check, COMPUTE_STATE, site, check->cores[core].compute->pack_format_site,
                .message = tw_say(check, "CB %u holds %s, but the packer is set up for %s", event->cb,
                                  tw_dtype_name(held), tw_dtype_name(event->job->pack.dtype)),
                .help = "call pack_reconfig_data_format() first", .second = "sets the format");
    return false;
}

void tw_check_dest_is_held(tw_check *check, const tw_processor_state *processor) {
    const bool packs = processor->kind == TW_PACK;
    if (!tw_holds_dest(check, processor)) {
        const tw_call_site site = tw_call_site_of(check, processor);
        TW_ERROR_AT(check, DEST, site, TW_NOWHERE,
                    .message = packs ? "pack uses Dest while math may still be writing it"
                                     : "math uses Dest while pack may still be reading it",
                    .help = packs ? "put it between tile_regs_wait() and tile_regs_release()"
                                  : "put it between tile_regs_acquire() and tile_regs_commit()");
    }
}

bool tw_loses_bits(tw_check *check, const tw_processor_state *processor, tw_call_site site, const tw_job_event *event) {
    const tw_unpack_job *job = &event->job->unpack;
    if (job->dtype != TW_FLOAT32 || job->direct || TW_MATRIX_OP_OF(event->intent) >= TW_MATRIX_ADD) {
        return false;
    }
    const uint8_t *tile = check->chip->l1(check->chip, processor->core, job->address, event->bytes);
    uint32_t bits = 0;
    for (size_t row = 0; row < TW_TILE; row++) {
        uint32_t values[TW_TILE];
        memcpy(values, tile + row * (job->row_bytes ? job->row_bytes : sizeof values), sizeof values);
        for (uint32_t column = 0; column < TW_TILE; column++) {
            bits |= values[column];
        }
    }
    if (job->narrow && event->job->fp32_dest) {
        if (bits & 0xFFFFU) {
            TW_NOTE_AT(check, PRECISION, site, (tw_call_site){0},
                       .message = "fp32 values keep 7 of their 23 mantissa bits in a fast tilize",
                       .help = "use tilize_block, and set unpack_to_dest_mode of the input CB to UnpackToDestFp32",
                       .first = "cuts them in a source register");
        }
        return false;
    }
    return bits & (event->job->fp32_dest ? 0x1FFFU : 0xFFFFU);
}

void tw_check_precision(tw_check *check, tw_call_site pack, tw_call_site cut_at, const tw_job_event *event) {
    if (cut_at.stack && event->job->pack.dtype == TW_FLOAT32) {
        TW_NOTE_AT(check, PRECISION, cut_at, pack,
                   .message = tw_say(check, "fp32 values keep %u of their 23 mantissa bits on their way to CB %u",
                                     event->job->fp32_dest ? 10 : 7, event->cb),
                   .help = "set fp32_dest_acc_en, and unpack_to_dest_mode of the input CB to UnpackToDestFp32",
                   .first = "cuts them in a source register", .second = "packs the result as fp32");
    }
}

void tw_check_accuracy(tw_check *check, const tw_processor_state *processor, uint32_t vector_word) {
    const tw_vector_facts facts = tw_vector_describe(vector_word);
    if (facts.accuracy != TW_ACCURACY_APPROXIMATE || facts.is_modelled) {
        return;
    }
    const tw_call_site site = tw_call_site_of(check, processor);
    TW_NOTE_AT(
        check, PRECISION, site, TW_NOWHERE,
        .message = facts.card_error > 0
                       ? tw_say(check, "%s is computed accurately here; on the card its %s error reaches %.2g",
                                facts.name, facts.error_is_absolute ? "absolute" : "relative", (double)facts.card_error)
                       : tw_say(check, "%s is computed accurately here; the card is coarser", facts.name),
        .help = "allow for that in tolerances, or run the kernel with the real ttnn");
}

void tw_note_reread_product(tw_check *check, const tw_processor_state *processor) {
    const tw_call_site site = tw_call_site_of(check, processor);
    TW_NOTE_AT(
        check, PRECISION, site, TW_NOWHERE,
        .message = "a product is used again after it was fused into a sum, so the card rounds it before that sum",
        .help = "the vendor's compiler fuses a product only into its one use: allow for the sum's last bit");
}
