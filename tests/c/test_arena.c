/* clang-format off */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <cmocka.h>
/* clang-format on */

#include <string.h>

#include "base/arena.h"

enum { PIECE_BYTES = 1 << 14, PIECES = 256 };

static const unsigned char ZEROS[PIECE_BYTES];

/* Returns the last piece. */
static void *take_and_soil(tw_arena *arena) {
    void *piece = NULL;
    for (size_t i = 0; i < PIECES; ++i) {
        piece = tw_arena_take(arena, PIECE_BYTES);
        assert_non_null(piece);
        assert_memory_equal(piece, ZEROS, PIECE_BYTES);
        memset(piece, 0xFF, PIECE_BYTES);
    }
    return piece;
}

static void an_emptied_arena_gives_its_huge_pages_again_as_zeros(void **state) {
    (void)state;
    tw_arena arena = {0};
    const void *last = take_and_soil(&arena);
    const size_t held_bytes = arena.held_bytes;
    tw_arena_empty(&arena);
    assert_int_equal(arena.held_bytes, 0);
    assert_non_null(arena.spare);
    assert_ptr_equal(take_and_soil(&arena), last);
    assert_null(arena.spare);
    assert_int_equal(arena.held_bytes, held_bytes);
    tw_arena_free(&arena);
}

static void huge_pages_that_were_not_needed_again_are_let_go(void **state) {
    (void)state;
    tw_arena arena = {0};
    take_and_soil(&arena);
    tw_arena_empty(&arena);
    assert_non_null(tw_arena_take(&arena, PIECE_BYTES));
    tw_arena_empty(&arena);
    assert_null(arena.spare);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_emptied_arena_gives_its_huge_pages_again_as_zeros),
        cmocka_unit_test(huge_pages_that_were_not_needed_again_are_let_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
