#include "check/rules/vector_inits.h"

#include "check/explain/reporter.h"
#include "check/tiles/jobs.h"
#include "tile/formats/vector_words.h"

static tw_vector_state *state_of(const tw_check *check, const tw_processor_state *processor) {
    return &check->cores[processor->core].compute->vector_state;
}

/* The math and pack threads share the vector unit, but each has its own address modes and replay buffer. */
static tw_vector_holding *holding_of(const tw_check *check, const tw_processor_state *processor,
                                     tw_vector_place place) {
    tw_vector_state *state = state_of(check, processor);
    const bool is_private = place == TW_IN_ADDRESS_MODE || place == TW_IN_REPLAY_BUFFER;
    return is_private && processor->kind == TW_PACK ? &state->pack_places[place] : &state->places[place];
}

void tw_follow_vector_init(tw_check *check, const tw_processor_state *processor, uint32_t word) {
    const bool is_known = !(word & TW_VECTOR_UNKNOWN_INIT) && TW_VECTOR_OP_OF(word) < TW_VECTOR_OP_COUNT;
    const tw_vector_resources *row = is_known ? tw_vector_resources_of(word) : NULL;
    if (is_known && !row) {
        return;
    }
    const tw_call_site site = tw_call_site_of(check, processor);
    for (tw_vector_place place = 0; place < TW_VECTOR_PLACES; place++) {
        if (!row || row->init[place]) {
            *holding_of(check, processor, place) =
                (tw_vector_holding){row ? row->init[place] : TW_HOLDS_ANYTHING, site};
        }
    }
    if (row && row->init[TW_IN_OTHER_REGISTERS]) {
        state_of(check, processor)->overwriter = site;
    }
}

static void report_spoilt(tw_check *check, const tw_processor_state *processor, const char *name,
                          tw_vector_place place) {
#define NAME(name, text) text,
    static const char *const names[] = {TW_VECTOR_PLACE_LIST(NAME)};
#undef NAME
    const tw_call_site site = tw_call_site_of(check, processor);
    const tw_call_site spoiler = holding_of(check, processor, place)->site;
    TW_ERROR_AT(check, COMPUTE_STATE, site, spoiler,
                .message = tw_say(check, "%s needs the %s that its own init sets, but gets what %s left", name,
                                  names[place], spoiler.stack ? "another call" : "an earlier launch"),
                .help = "call its init with the same template arguments, and again after other vector functions",
                .second = "the other call");
}

/* TW_VECTOR_PLACES if all that a function reads is as its init leaves it. */
static tw_vector_place find_spoilt(const tw_check *check, const tw_processor_state *processor,
                                   const tw_vector_resources *row) {
    for (uint32_t left = row ? row->reads : 0; left; left &= left - 1) {
        const tw_vector_place place = (tw_vector_place)__builtin_ctz(left);
        const uint8_t held = holding_of(check, processor, place)->contents;
        if (held != row->init[place] && held != TW_HOLDS_ANYTHING) {
            return place;
        }
    }
    return TW_VECTOR_PLACES;
}

static void spoil(tw_check *check, const tw_processor_state *processor, tw_vector_place place) {
    tw_vector_holding *holding = holding_of(check, processor, place);
    if (holding->contents != TW_HOLDS_SCRAP) {
        *holding = (tw_vector_holding){TW_HOLDS_SCRAP, tw_call_site_of(check, processor)};
    }
}

void tw_check_vector_call(tw_check *check, const tw_processor_state *processor, uint32_t word) {
    const tw_vector_resources *row = tw_vector_resources_of(word);
    const tw_vector_place place = find_spoilt(check, processor, row);
    if (place != TW_VECTOR_PLACES) {
        report_spoilt(check, processor, tw_vector_describe(word).name, place);
    }
    for (uint32_t left = tw_places_spoilt_by(word, row); left; left &= left - 1) {
        spoil(check, processor, (tw_vector_place)__builtin_ctz(left));
    }
    tw_vector_state *state = state_of(check, processor);
    if (!state->overwriter.stack) {
        state->overwriter = tw_call_site_of(check, processor);
    }
}

void tw_check_vector_routine(tw_check *check, const tw_processor_state *processor, uint32_t word) {
    const tw_vector_resources *row = TW_VECTOR_OP_OF(word) < TW_VECTOR_OP_COUNT ? tw_vector_resources_of(word) : NULL;
    const tw_vector_place place = find_spoilt(check, processor, row);
    if (place != TW_VECTOR_PLACES) {
        report_spoilt(check, processor, "a vector routine", place);
    }
}

void tw_follow_own_constant(tw_check *check, const tw_processor_state *processor, uint32_t index, bool is_two) {
    const tw_call_site site = tw_call_site_of(check, processor);
    state_of(check, processor)->own_sites[index] = site;
    *holding_of(check, processor, TW_IN_CONSTANT_0 + index) =
        (tw_vector_holding){is_two && index == 0 ? TW_HOLDS_TWO : TW_HOLDS_OWN, site};
}

void tw_check_own_constant(tw_check *check, const tw_processor_state *processor, uint32_t index) {
    const tw_vector_holding *held = holding_of(check, processor, TW_IN_CONSTANT_0 + index);
    const uint32_t set_at = state_of(check, processor)->own_sites[index].stack;
    if (set_at && (held->site.stack == set_at || held->contents == TW_HOLDS_ANYTHING)) {
        return;
    }
    const tw_call_site site = tw_call_site_of(check, processor);
    TW_ERROR_AT(check, COMPUTE_STATE, site, held->site,
                .message = tw_say(check, "vConstFloatPrgm%u is read %s", index,
                                  set_at           ? "after a vector function has replaced the kernel's value"
                                  : held->contents ? "as a vector function left it, and such values are not modelled"
                                                   : "as an earlier launch left it"),
                .help = "set it after the inits of other vector functions", .second = "sets it");
}

void tw_follow_running_values(tw_check *check, const tw_processor_state *processor) {
    state_of(check, processor)->overwriter = TW_NOWHERE;
}

/* A warning, as it is the vendor's compiler that chooses most functions' registers. */
void tw_check_running_values(tw_check *check, const tw_processor_state *processor) {
    const tw_call_site overwriter = state_of(check, processor)->overwriter;
    if (overwriter.stack) {
        const tw_call_site site = tw_call_site_of(check, processor);
        TW_WARNING_AT(check, COMPUTE_STATE, site, overwriter,
                      .message = "running values are kept in registers that another vector function may overwrite",
                      .help = "save them to Dest before that function and restore them after it, or finish first",
                      .second = "the other function");
    }
}

void tw_follow_own_load(tw_check *check, const tw_processor_state *processor) {
    spoil(check, processor, TW_IN_REGISTER_0);
}
