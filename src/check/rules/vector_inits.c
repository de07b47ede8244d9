#include "check/rules/vector_inits.h"

#include "check/explain/reporter.h"
#include "check/tiles/jobs.h"
#include "tile/formats/vector_words.h"

static tw_vector_state *state_of(const tw_check *check, const tw_processor_state *processor) {
    return &check->cores[processor->core].compute->vector_state;
}

static void put(tw_vector_state *state, tw_vector_place place, uint8_t contents, tw_call_site site) {
    state->contents[place] = contents;
    state->sites[place] = site;
}

/* The math and pack threads share the vector unit but keep no order, so after an init by pack nothing is known. */
void tw_follow_vector_init(tw_check *check, const tw_processor_state *processor, uint32_t word) {
    const bool is_known =
        processor->kind == TW_MATH && !(word & TW_VECTOR_UNKNOWN_INIT) && TW_VECTOR_OP_OF(word) < TW_VECTOR_OP_COUNT;
    const tw_vector_resources *row = is_known ? tw_vector_resources_of(word) : NULL;
    if (is_known && !row) {
        return;
    }
    const tw_call_site site = tw_call_site_of(check, processor);
    for (tw_vector_place place = 0; place < TW_VECTOR_PLACES; place++) {
        if (!row || row->init[place]) {
            put(state_of(check, processor), place, row ? row->init[place] : TW_HOLDS_ANYTHING, site);
        }
    }
}

static void report_spoilt(tw_check *check, const tw_processor_state *processor, uint32_t word, tw_vector_place place) {
#define NAME(name, text) text,
    static const char *const names[] = {TW_VECTOR_PLACE_LIST(NAME)};
#undef NAME
    const tw_call_site site = tw_call_site_of(check, processor);
    const tw_call_site spoiler = state_of(check, processor)->sites[place];
    TW_ERROR_AT(check, COMPUTE_STATE, site, spoiler,
                .message = tw_say(check, "%s needs the %s that its own init sets, but gets what %s left",
                                  tw_vector_describe(word).name, names[place],
                                  spoiler.stack ? "another call" : "an earlier launch"),
                .help = "call its init with the same template arguments, and again after other vector functions",
                .second = "the other call");
}

void tw_check_vector_call(tw_check *check, const tw_processor_state *processor, uint32_t word) {
    if (processor->kind != TW_MATH) {
        return;
    }
    tw_vector_state *state = state_of(check, processor);
    const tw_vector_resources *row = tw_vector_resources_of(word);
    const uint32_t reads = row ? row->reads : 0;
    for (tw_vector_place place = 0; reads >> place; place++) {
        const uint8_t held = state->contents[place];
        if ((reads >> place & 1) && held != row->init[place] && held != TW_HOLDS_ANYTHING) {
            report_spoilt(check, processor, word, place);
            break;
        }
    }
    for (uint32_t left = tw_places_spoilt_by(word, row); left; left &= left - 1) {
        const tw_vector_place place = (tw_vector_place)__builtin_ctz(left);
        if (state->contents[place] != TW_HOLDS_SCRAP) {
            put(state, place, TW_HOLDS_SCRAP, tw_call_site_of(check, processor));
        }
    }
}

void tw_follow_own_constant(tw_check *check, const tw_processor_state *processor, uint32_t index) {
    tw_vector_state *state = state_of(check, processor);
    state->own_sites[index] = tw_call_site_of(check, processor);
    put(state, TW_IN_CONSTANT_0 + index, processor->kind == TW_MATH ? TW_HOLDS_OWN : TW_HOLDS_ANYTHING,
        state->own_sites[index]);
}

void tw_check_own_constant(tw_check *check, const tw_processor_state *processor, uint32_t index) {
    const tw_vector_state *state = state_of(check, processor);
    const uint8_t held = state->contents[TW_IN_CONSTANT_0 + index];
    const bool was_set = state->own_sites[index].stack;
    if (was_set && (held == TW_HOLDS_OWN || held == TW_HOLDS_ANYTHING || processor->kind != TW_MATH)) {
        return;
    }
    const tw_call_site site = tw_call_site_of(check, processor);
    TW_ERROR_AT(check, COMPUTE_STATE, site, state->sites[TW_IN_CONSTANT_0 + index],
                .message = tw_say(check, "vConstFloatPrgm%u is read %s", index,
                                  was_set ? "after a vector function has replaced the kernel's value"
                                  : held  ? "as a vector function left it, and such values are not modelled"
                                          : "as an earlier launch left it"),
                .help = "set it after the inits of other vector functions", .second = "sets it");
}

void tw_follow_own_load(tw_check *check, const tw_processor_state *processor) {
    tw_vector_state *state = state_of(check, processor);
    if (processor->kind == TW_MATH && state->contents[TW_IN_REGISTER_0] != TW_HOLDS_SCRAP) {
        put(state, TW_IN_REGISTER_0, TW_HOLDS_SCRAP, tw_call_site_of(check, processor));
    }
}
