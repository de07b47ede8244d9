#include "heap/failing_heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unwind.h>
#include <xxhash.h>

#include "base/arena.h"

/* The sanitizer's runtime allocates before instrumented code can run. */
#define EXPORTED __attribute__((visibility("default"), no_sanitize("address")))

enum { MOST_FRAMES = 48, STACK_SLOTS = 1 << 16 };

typedef struct {
    void *frames[MOST_FRAMES];
    size_t count;
} call_stack;

static atomic_long live;
static _Thread_local bool armed;
static bool has_failed, fails_for_good;
static uint64_t stacks[STACK_SLOTS];

long live_allocations(void) { return live; }

void forget_failures(void) { memset(stacks, 0, sizeof stacks); }

void arm_failure(bool for_good) {
    has_failed = false;
    fails_for_good = for_good;
    armed = true;
}

bool disarm_failure(void) {
    armed = false;
    return has_failed;
}

/* libdw does not survive a failed allocation, so the library makes sure of room before it calls it. */
static bool is_in_libdw(const call_stack *stack) {
    for (size_t i = 0; i < stack->count; i++) {
        Dl_info info;
        if (dladdr(stack->frames[i], &info) && strstr(info.dli_fname, "libdw")) {
            return true;
        }
    }
    return false;
}

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *argument) {
    call_stack *stack = argument;
    stack->frames[stack->count++] = (void *)_Unwind_GetIP(context); /* NOLINT(performance-no-int-to-ptr) */
    return stack->count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static bool is_new_stack(void) {
    call_stack stack = {0};
    _Unwind_Backtrace(note_frame, &stack);
    const uint64_t hash = XXH3_64bits(stack.frames, sizeof stack.frames) | 1;
    size_t slot = (hash >> 1) % STACK_SLOTS;
    while (stacks[slot] && stacks[slot] != hash) {
        slot = (slot + 1) % STACK_SLOTS;
    }
    const bool is_new = !stacks[slot];
    stacks[slot] = hash;
    return is_new && !is_in_libdw(&stack);
}

__attribute__((no_sanitize("address"))) static bool fails(void) {
    if (!armed) {
        return false;
    }
    armed = false;
    const bool failing = has_failed || is_new_stack();
    has_failed = failing;
    armed = !failing || fails_for_good;
    errno = failing ? ENOMEM : errno;
    return failing;
}

/* ASan's allocator if it is linked in, or else the C library's. */
#define DECLARE_NEXT(type, name, ...)                             \
    type __interceptor_##name(__VA_ARGS__) __attribute__((weak)); \
    type __libc_##name(__VA_ARGS__);
#define NEXT(name) (__interceptor_##name ? __interceptor_##name : __libc_##name)
DECLARE_NEXT(void *, malloc, size_t)
DECLARE_NEXT(void *, calloc, size_t, size_t)
DECLARE_NEXT(void *, realloc, void *, size_t)
DECLARE_NEXT(void *, memalign, size_t, size_t)
DECLARE_NEXT(void, free, void *)

__attribute__((no_sanitize("address"))) static void *counted(void *block) {
    live += block != NULL;
    return block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved ones */
EXPORTED void *malloc(size_t bytes) { return fails() ? NULL : counted(NEXT(malloc)(bytes)); }

EXPORTED void *calloc(size_t count, size_t bytes) { return fails() ? NULL : counted(NEXT(calloc)(count, bytes)); }

EXPORTED void *aligned_alloc(size_t alignment, size_t bytes) {
    return fails() ? NULL : counted(NEXT(memalign)(alignment, bytes));
}

EXPORTED void *realloc(void *block, size_t bytes) {
    return !block ? malloc(bytes) : fails() ? NULL : NEXT(realloc)(block, bytes);
}

EXPORTED void *reallocarray(void *block, size_t count, size_t bytes) { return realloc(block, count * bytes); }

EXPORTED char *strdup(const char *text) {
    char *copy = malloc(strlen(text) + 1);
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

EXPORTED void free(void *block) {
    live -= block != NULL;
    NEXT(free)(block);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* The linker sends the library's calls to those below. */
void *__real_mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset);
void *__real_mremap(void *address, size_t bytes, size_t new_bytes, int flags, ...);
int __real_munmap(void *address, size_t bytes);
void *__real_tw_arena_take(tw_arena *arena, size_t bytes);
void *__real_tw_arena_copy(tw_arena *arena, const void *source, size_t bytes);
char *__real_tw_arena_vformat(tw_arena *arena, const char *format, va_list arguments);

void *__wrap_mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset) {
    void *mapped = fails() ? MAP_FAILED : __real_mmap(address, bytes, protection, flags, file, offset);
    live += mapped != MAP_FAILED;
    return mapped;
}

void *__wrap_mremap(void *address, size_t bytes, size_t new_bytes, int flags, ...) {
    return fails() ? MAP_FAILED : __real_mremap(address, bytes, new_bytes, flags);
}

int __wrap_munmap(void *address, size_t bytes) {
    live--;
    return __real_munmap(address, bytes);
}

/* Any request of an arena may be the one that needs a new block. */
static bool arena_fails(tw_arena *arena) {
    const bool failing = fails();
    arena->failed |= failing;
    return failing;
}

void *__wrap_tw_arena_take(tw_arena *arena, size_t bytes) {
    return arena_fails(arena) ? NULL : __real_tw_arena_take(arena, bytes);
}

void *__wrap_tw_arena_copy(tw_arena *arena, const void *source, size_t bytes) {
    return arena_fails(arena) ? NULL : __real_tw_arena_copy(arena, source, bytes);
}

char *__wrap_tw_arena_vformat(tw_arena *arena, const char *format, va_list arguments) {
    return arena_fails(arena) ? NULL : __real_tw_arena_vformat(arena, format, arguments);
}

char *__wrap_tw_arena_format(tw_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = __wrap_tw_arena_vformat(arena, format, arguments);
    va_end(arguments);
    return text;
}
