#include "check/rules/block_inits.h"

#include "check/explain/names.h"
#include "check/explain/reporter.h"
#include "check/tiles/jobs.h"

static const char *const names[] = {
    [TW_BLOCK_TILIZE] = "a tilize", [TW_BLOCK_UNTILIZE] = "an untilize", [TW_BLOCK_MATMUL] = "a matmul"};

static const char *name_block(tw_check *check, const tw_block_event *block) {
    const char *form = block->is_fast ? " in the fast form" : "";
    if (block->kind == TW_BLOCK_MATMUL) {
        return tw_say(check, "ct_dim %u, rt_dim %u, kt_dim %u%s", block->columns, block->rows, block->row_tiles,
                      block->transposes ? ", transposed" : "");
    }
    const char *row = tw_name_count(check, block->row_tiles, "tile");
    return block->columns == block->row_tiles ? tw_say(check, "rows of %s%s", row, form)
                                              : tw_say(check, "blocks of %u in rows of %s", block->columns, row);
}

/* A matmul's init fixes which operand stays in its register, by which side of the block is the longer. While the right
 * one stays, the stride of the left one is the init's too. The counts themselves come from the call. */
static bool agree(const tw_block_event *init, const tw_block_event *call) {
    if (call->kind != TW_BLOCK_MATMUL) {
        return init->columns == call->columns && init->row_tiles == call->row_tiles && init->is_fast == call->is_fast;
    }
    const bool holds_left = call->columns >= call->rows;
    return holds_left == (init->columns >= init->rows) && (holds_left || init->row_tiles == call->row_tiles) &&
           (!call->names_transposition || init->transposes == call->transposes);
}

static void check_call(tw_check *check, const tw_processor_state *processor, const tw_block_init *init,
                       const tw_block_event *call) {
    if (init->site.stack && !agree(&init->block, call)) {
        const tw_call_site site = tw_call_site_of(check, processor);
        TW_ERROR_AT(check, COMPUTE_STATE, site, init->site,
                    .message = tw_say(check, "%s is called for %s, but its init was for %s", names[call->kind],
                                      name_block(check, call), name_block(check, &init->block)),
                    .help = "give the init and the call the same arguments, with a new init for each shape",
                    .second = "the init");
    } else if (!init->site.stack && call->kind != TW_BLOCK_MATMUL) { /* the chip stops at a matmul with no init */
        const tw_call_site site = tw_call_site_of(check, processor);
        TW_ERROR_AT(check, COMPUTE_STATE, site, TW_NOWHERE,
                    .message = tw_say(check, "%s runs while the %s is set up for whole tiles", names[call->kind],
                                      call->kind == TW_BLOCK_TILIZE ? "unpacker" : "packer"),
                    .help = "call its init first, and again after an uninit or a start-up");
    }
}

void tw_follow_block(tw_check *check, const tw_processor_state *processor, const tw_block_event *block) {
    tw_core_compute *compute = tw_compute_of(check, processor->core);
    if (!compute) {
        return;
    }
    tw_block_init *init = &compute->block_inits.of[block->kind];
    switch (block->step) {
    case TW_BLOCK_INIT:
        *init = (tw_block_init){*block, tw_call_site_of(check, processor)};
        break;
    case TW_BLOCK_CALL:
        check_call(check, processor, init, block);
        break;
    case TW_BLOCK_UNINIT:
        if (block->is_fast || !init->block.is_fast) { /* the plain form leaves what the fast one set */
            init->site = TW_NOWHERE;
        }
        break;
    }
}

void tw_check_unpack_init(tw_check *check, tw_call_site site, const tw_job_event *event) {
    const uint32_t core = tw_core_of(site.processor);
    tw_block_inits *inits = &check->cores[core].compute->block_inits;
    const tw_matrix_op op = TW_MATRIX_OP_OF(event->intent);
    if (op != TW_MATRIX_TILIZE && event->job->unpack.src == TW_SRC_A && inits->of[TW_BLOCK_TILIZE].site.stack) {
        inits->unpacked_as_rows = site;
        inits->left_on = inits->of[TW_BLOCK_TILIZE].site;
    }
    const bool direct = event->job->unpack.direct;
    if (op >= TW_MATRIX_COPY && op <= TW_MATRIX_UNTILIZE && inits->cb_site.stack && !event->job->unpack.narrow &&
        direct != tw_cb_unpacks_to_dest(&check->info->cores[core], inits->cb)) {
        TW_ERROR_AT(check, COMPUTE_STATE, site, inits->cb_site,
                    .message = tw_say(check, "CB %u unpacks %s, but the init was for CB %u, which %s", event->cb,
                                      direct ? "straight to Dest" : "through SrcA", inits->cb,
                                      direct ? "does not" : "goes straight to Dest"),
                    .help = "call the init again with this CB: a new format alone does not change the path",
                    .second = "the init");
    }
}

void tw_check_tilize_ended(tw_check *check, uint32_t core) {
    const tw_block_inits *inits = &check->cores[core].compute->block_inits;
    if (inits->unpacked_as_rows.stack) {
        TW_ERROR_AT(check, COMPUTE_STATE, inits->unpacked_as_rows, inits->left_on,
                    .message = "a tile is unpacked while the unpacker is still set up to tilize, which scrambles it",
                    .help = "call tilize_uninit() first, or fast_tilize_uninit() after the fast form",
                    .second = "the init");
    }
}
