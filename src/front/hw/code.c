#include <string.h>

#include "front/hw/state.h"
#include "front/hw/tensix/control/opcodes.h"

/* Translations may take a few times as much again. */
enum { MOST_CACHE_BYTES = 64 << 20 };

static const tw_dialect dialect = {.is_card = true};

void tw_code_cache_clear(tw_code_cache *cache) {
    for (size_t chain = 0; chain < cache->chains.count; ++chain) {
        for (tw_cached_code *code = cache->chains.items[chain]; code; code = code->next) {
            tw_translations_free(&code->decoded.translations);
        }
    }
    tw_arena_free(&cache->arena);
    *cache = (tw_code_cache){0};
}

static tw_cached_code **chain_of(tw_code_cache *cache, uint64_t key) {
    uint32_t *number = tw_map_at(&cache->arena, &cache->by_first_words, key);
    if (number && !*number) {
        TW_LIST_APPEND_IN(&cache->arena, &cache->chains, NULL);
        *number = cache->arena.failed ? 0 : (uint32_t)cache->chains.count;
    }
    return number && *number ? &cache->chains.items[*number - 1] : NULL;
}

/* False if there is no memory. */
static bool find_routines(tw_arena *arena, tw_cached_code *cached) {
    const tw_code *code = &cached->decoded.code;
    cached->pushed = TW_ARENA_NEW(arena, uint32_t, code->count + 1);
    cached->routine_words = TW_ARENA_NEW(arena, uint8_t, code->count + 1);
    if (!cached->pushed || !cached->routine_words) {
        return false;
    }
    for (uint32_t i = code->count; i--;) {
        cached->pushed[i] = tw_pushed_by(&code->instructions[i]);
        if (code->instructions[i].opcode == TW_OP_COPROCESSOR && tw_may_join_routine(cached->pushed[i])) {
            cached->routine_words[i] = (uint8_t)tw_min(cached->routine_words[i + 1] + 1, TW_ROUTINE_WORDS);
        }
    }
    return true;
}

/* NULL if there is no memory. */
static const tw_reachable_code *find_or_decode(tw_code_cache *cache, const uint8_t *l1, uint32_t pc) {
    tw_cached_code **chain = chain_of(cache, tw_hash_first_words(l1, TW_L1_BYTES, pc));
    if (!chain) {
        return NULL;
    }
    tw_cached_code **link = chain;
    while (*link && !tw_reachable_code_matches(&(*link)->decoded, l1, TW_L1_BYTES, pc)) {
        link = &(*link)->next;
    }
    tw_cached_code *found = *link;
    if (found) {
        *link = found->next;
    } else if (!(found = TW_ARENA_NEW(&cache->arena, tw_cached_code, 1)) ||
               !tw_decode_reachable(l1, TW_L1_BYTES, pc, &dialect, &cache->arena, &found->decoded) ||
               !find_routines(&cache->arena, found)) {
        return NULL;
    }
    found->next = *chain;
    *chain = found;
    return &found->decoded;
}

static bool place(tw_hw_core *core, uint32_t pc, tw_placed_code *placed) {
    tw_finish_work_in(core->hw->chip, core->base, 0, TW_L1_BYTES); /* how far the code reaches is not yet known */
    const tw_reachable_code *decoded = find_or_decode(&core->hw->code, core->base->l1, pc);
    if (!decoded) {
        return false;
    }
    *placed = (tw_placed_code){.code = decoded->code, .entry = pc};
    placed->code.base = pc - 4 * decoded->entry;
    for (uint32_t i = 0; i < decoded->span_count; ++i) {
        const uint32_t start = placed->code.base + 4 * decoded->spans[i].first;
        placed->granules |= tw_granules_of(start, 4 * decoded->spans[i].count);
        core->firmware_start = start < TW_LAUNCH_AREA_END ? core->firmware_start : tw_min(core->firmware_start, start);
    }
    core->base->system_end = tw_max(core->base->system_end, placed->code.base + 4 * placed->code.count);
    return true;
}

/* Running code that is out of date is marked by having every granule. */
static void forget_written_code(tw_hw_core *core) {
    for (tw_hw_processor *own = core->processors; own < core->processors + TW_PROCESSORS_PER_CORE; ++own) {
        tw_instruction_cache *icache = &own->icache;
        for (uint64_t left = icache->valid; left; left &= left - 1) {
            if (core->recent_code[own->base.state.kind][__builtin_ctzll(left)].granules & core->written) {
                icache->valid &= ~(left & -left);
            }
        }
        tw_placed_code *running = &icache->running[icache->latest];
        running->granules = running->granules & core->written ? UINT64_MAX : running->granules;
    }
    core->written = 0;
}

const tw_code *tw_fetch_code(tw_hw_processor *own, uint32_t pc) {
    if (pc % 4 != 0 || pc >= TW_L1_BYTES) {
        TW_RAISE(&own->base, BUS_ERROR, "a jump to address 0x%X, which is no word of L1", pc);
        return NULL;
    }
    if (own->core->written) {
        forget_written_code(own->core);
    }
    tw_instruction_cache *icache = &own->icache;
    tw_placed_code *recent = own->core->recent_code[own->base.state.kind];
    const uint32_t slot = pc * 0x9E3779B1U >> 26;
    if (!(icache->valid >> slot & 1) || recent[slot].entry != pc) {
        if (!place(own->core, pc, &recent[slot])) {
            tw_sim_stop(own->base.hart.sim, TW_ENDED_OUT_OF_MEMORY);
            return NULL;
        }
        icache->valid |= 1ULL << slot;
    }
    icache->latest ^= 1;
    icache->running[icache->latest] = recent[slot];
    return &icache->running[icache->latest].code;
}

static void fetch_again(tw_hw_processor *own) {
    const tw_code *code = own->is_running ? tw_fetch_code(own, own->base.state.pc) : own->base.hart.code;
    if (code) {
        own->base.hart.code = code;
    } else {
        tw_halt(own);
    }
}

void tw_invalidate_instruction_caches(tw_hw_core *core) {
    forget_written_code(core);
    for (tw_hw_processor *own = core->processors; own < core->processors + TW_PROCESSORS_PER_CORE; ++own) {
        if (own->icache.running[own->icache.latest].granules == UINT64_MAX) {
            fetch_again(own);
        }
    }
}

void tw_trim_code_cache(tw_hw *hw) {
    if (hw->code.arena.held_bytes < MOST_CACHE_BYTES && !hw->code.arena.failed) {
        return;
    }
    tw_code_cache_clear(&hw->code);
    for (tw_hw_core *core = hw->cores; core < hw->cores + hw->core_count; ++core) {
        core->written = UINT64_MAX;
        tw_invalidate_instruction_caches(core);
    }
}
