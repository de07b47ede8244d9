/* What a compute thread asks for, from the instructions that it pushes and the calls that they belong to. Whatever
 * changes a unit's set-up outside a known init makes that set-up unknown, so no rule relies on it. */
#include "front/hw/events/follower.h"
#include "front/hw/tensix/control/opcodes.h"
#include "tw_abi/vector_ops.h"

enum { WHILE_ZERO = 1 }; /* of a SEMWAIT */

/* The compiler merges equal code of two branches, and then names only one of their calls. That may have happened if
 * the binary has an init for the call that it names, but no call for the init that ran. */
static bool may_be_merged(const tw_kernel_binary *binary, tw_call_kind init_kind, uint32_t init,
                          const tw_api_call *call) {
    bool has_init = false;
    bool has_call = false;
    for (const tw_api_call *other = binary->calls.items; other < binary->calls.items + binary->calls.count; other++) {
        has_init |= other->kind == init_kind && other->value == call->value;
        has_call |= other->kind == call->kind && other->value == init;
    }
    return has_init && !has_call;
}

static void set_up(tw_follower *f, tw_setup_kind kind, uint32_t value) {
    TW_TELL_IN_TURN(f, UNIT_SET_UP, .setup = {kind, value});
}

static void operate(tw_follower *f, tw_compute_unit unit, uint32_t word) {
    TW_TELL_IN_TURN(f, OPERATION, .operation = {.unit = unit, .word = word});
}

static void set_matrix_op(tw_follower *f, uint32_t word) {
    f->matrix_init = word ? word : TW_UNKNOWN_WORD;
    set_up(f, TW_SET_MATRIX_OP, word);
}

static bool is_elementwise(uint32_t word) {
    return TW_MATRIX_OP_OF(word) - TW_MATRIX_ADD <= TW_MATRIX_MULTIPLY - TW_MATRIX_ADD;
}

static void follow_matrix_call(tw_follower *f, const tw_api_call *call) {
    const uint32_t init = f->matrix_init;
    const bool reduces = TW_MATRIX_OP_OF(call->value) >= TW_MATRIX_SUM;
    const uint32_t word = reduces ? TW_MATRIX_OP_OF(call->value) : call->value & ~TW_OR_ITS_LIKE;
    const bool are_alike = is_elementwise(init)
                               ? is_elementwise(word)
                               : init >= TW_MATRIX_SUM && word >= TW_MATRIX_SUM && !is_elementwise(word);
    const bool may_agree = init == TW_UNKNOWN_WORD ||
                           (are_alike && init != word &&
                            (word != call->value || may_be_merged(f->binary, TW_CALLS_MATRIX_INIT, init, call)));
    TW_TELL_IN_TURN(f, OPERATION,
                    .operation = {.unit = TW_MATRIX_UNIT,
                                  .word = word && !may_agree ? word : TW_UNKNOWN_WORD,
                                  .reduced = reduces ? TW_MATRIX_AXIS_OF(call->value) : TW_AXIS_NONE});
}

static void follow_block(tw_follower *f, tw_block_kind kind, tw_block_step step, uint32_t shape) {
    TW_TELL_IN_TURN(f, BLOCK,
                    .block = {.kind = kind, .step = step, .columns = shape & UINT16_MAX, .row_tiles = shape >> 16});
}

static void follow_untilize(tw_follower *f, const tw_api_call *call) {
    const uint32_t init = f->untilize_init;
    if (init && (init == call->value || !may_be_merged(f->binary, TW_CALLS_UNTILIZE_INIT, init, call))) {
        follow_block(f, TW_BLOCK_UNTILIZE, TW_BLOCK_CALL, call->value);
    }
}

static void begin_call(tw_follower *f, const tw_api_call *call) {
    const tw_call_kind kind = call->kind;
    const bool untilizes = kind == TW_CALLS_UNTILIZE && f->shown.kind == TW_PACK;
    if (kind == TW_CALLS_MATRIX_INIT) {
        set_matrix_op(f, call->value);
    } else if (kind == TW_CALLS_OTHER_MATRIX_INIT) {
        set_matrix_op(f, 0);
    } else if (kind == TW_CALLS_MATRIX && f->shown.kind == TW_MATH) {
        follow_matrix_call(f, call);
    } else if (kind == TW_CALLS_VECTOR_INIT || kind == TW_CALLS_OTHER_VECTOR_INIT) {
        set_up(f, TW_SET_VECTOR_OP, call->value);
    } else if (kind == TW_CALLS_VECTOR || kind == TW_CALLS_OTHER_VECTOR) {
        operate(f, TW_VECTOR_UNIT, call->value);
    } else if (kind == TW_CALLS_PACK || untilizes) {
        operate(f, TW_PACKER, TW_UNKNOWN_WORD);
    } else if (kind == TW_CALLS_PACK_INIT || kind == TW_CALLS_UNTILIZE_INIT) {
        f->untilize_init = kind == TW_CALLS_UNTILIZE_INIT ? call->value : 0;
        set_up(f, TW_SET_PACK_ORDER, f->untilize_init ? TW_PACKS_ROWS : TW_PACKS_TILES);
    } else if (kind == TW_CALLS_PACK_FORMAT) {
        set_up(f, TW_SET_PACK_FORMAT, 0);
    } else if (kind == TW_CALLS_PACK_MASK) {
        set_up(f, TW_SET_PACK_MASK, call->value);
    } else if (kind == TW_CALLS_TILIZE_INIT || kind == TW_CALLS_TILIZE_UNINIT) {
        follow_block(f, TW_BLOCK_TILIZE, kind == TW_CALLS_TILIZE_INIT ? TW_BLOCK_INIT : TW_BLOCK_UNINIT, 0);
    }
    if (kind == TW_CALLS_UNTILIZE_INIT) {
        follow_block(f, TW_BLOCK_UNTILIZE, TW_BLOCK_INIT, call->value);
    } else if (untilizes) {
        follow_untilize(f, call);
    }
}

/* An operation's other instructions may be shared with an init. */
static bool may_begin(const tw_api_call *call, uint32_t opcode) {
    const bool needs_work =
        call->kind == TW_CALLS_MATRIX || call->kind == TW_CALLS_PACK || call->kind == TW_CALLS_UNTILIZE;
    return call->kind >= TW_CALLS_MATRIX_INIT && (!needs_work || opcode == TW_OP_MOP || opcode == TW_OP_REPLAY ||
                                                  (opcode >= TW_OP_MVMUL && opcode <= TW_OP_GAPOOL));
}

static void hand_over_dest(tw_follower *f, uint32_t instruction) {
    const uint32_t opcode = instruction >> 24;
    const tw_handover_kind kind = opcode == TW_OP_SEMINIT    ? TW_DEST_RESTARTED
                                  : opcode == TW_OP_SEMPOST  ? TW_DEST_COMMITTED
                                  : opcode == TW_OP_SEMGET   ? TW_DEST_RELEASED
                                  : instruction & WHILE_ZERO ? TW_DEST_AWAITED
                                                             : TW_DEST_ACQUIRED;
    f->last_call = NULL;
    f->has_told_unnamed = false;
    TW_TELL_IN_TURN(f, HANDOVER, .handover.kind = kind);
}

/* The values of a CB's counter pass through a register of the coprocessor. */
static void follow_counter(tw_follower *f, uint32_t instruction) {
    const uint32_t address = TW_PRIVATE_BASE | tw_bits(instruction, 0, 18) << 2;
    if (tw_is_cb_counter(address)) {
        f->cbs->of[tw_cb_counter_at(address).index].queued_count = f->register_half;
    }
}

static bool may_change_dest(uint32_t opcode) {
    return tw_sfpu_has_opcode(opcode) || opcode == TW_OP_MOP || opcode == TW_OP_REPLAY ||
           (opcode >= TW_OP_MOVD2A && opcode <= TW_OP_GAPOOL);
}

void tw_follow_push(tw_hw_processor *own, uint32_t instruction) {
    tw_follower *f = tw_follower_of(own);
    const uint32_t opcode = instruction >> 24;
    const tw_api_call *call = tw_call_now(f);
    if (call != f->last_call && may_begin(call, opcode)) {
        f->last_call = call;
        begin_call(f, call);
    } else if (!call->kind && !f->has_told_unnamed && f->shown.kind > TW_UNPACK && may_change_dest(opcode)) {
        f->has_told_unnamed = true;
        TW_TELL_IN_TURN(f, OPERATION, .operation.is_unnamed = true);
    }
    if (opcode == TW_OP_SETDMAREG) {
        f->register_half = (uint16_t)(instruction >> 8);
    } else if (opcode == TW_OP_STOREREG) {
        follow_counter(f, instruction);
    } else if (opcode >= TW_OP_SEMINIT && opcode <= TW_OP_SEMWAIT && tw_bits(instruction, 2 + TW_DEST_SEMAPHORE, 1)) {
        hand_over_dest(f, instruction);
    } else if (opcode == TW_SFPCONFIG && !call->kind) {
        f->last_call = NULL;
        set_up(f, TW_SET_VECTOR_OP, TW_UNKNOWN_WORD);
    }
}

uint32_t tw_pushes_of_no_interest(const tw_hw_processor *own, const uint32_t *words, uint32_t count) {
    const tw_follower *f = tw_follower_of(own);
    const uint32_t call = tw_mark_at(f, own->base.state.pc).call;
    const bool is_told = call || f->has_told_unnamed || tw_call_now(f)->kind;
    uint32_t same = 0;
    while (is_told && same < count && tw_mark_at(f, own->base.state.pc + 4 + 4 * same).call == call &&
           words[same] >> 24 != TW_SFPCONFIG) {
        same++;
    }
    return same;
}

/* The word that an element-wise init gives the MOP expander shows its operation, whatever its call is named. */
void tw_follow_mop_word(tw_follower *f, uint32_t word) {
    const tw_api_call *call = tw_call_now(f);
    const uint32_t opcode = word >> 24;
    const uint32_t op = opcode == TW_OP_ELWADD   ? TW_MATRIX_ADD
                        : opcode == TW_OP_ELWSUB ? TW_MATRIX_SUBTRACT
                        : opcode == TW_OP_ELWMUL ? TW_MATRIX_MULTIPLY
                                                 : 0;
    const uint32_t named = call->kind != TW_CALLS_MATRIX_INIT ? 0
                           : !is_elementwise(call->value)     ? call->value
                           : op ? TW_MATRIX_WORD(op, tw_axis_of_broadcast(tw_bits(word, 19, 2)), 0, 0)
                           : is_elementwise(f->matrix_init) ? f->matrix_init
                                                            : call->value;
    if (f->shown.kind == TW_MATH && (named ? named : TW_UNKNOWN_WORD) != f->matrix_init) {
        set_matrix_op(f, named);
    }
    f->last_call = call->kind == TW_CALLS_MATRIX_INIT ? call : NULL;
}
