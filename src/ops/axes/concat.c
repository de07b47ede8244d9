#include "tilewright/ops/axes.h"

#include "base/numbers.h"
#include "concat/layout.h"
#include "ops/operands.h"
#include "ops/shards.h"

enum { PROCESSORS = 2 };

typedef struct {
    const tw_operand *tensors[TW_MAX_CONCAT_PARTS];
    concat_part parts[TW_MAX_CONCAT_PARTS];
    uint32_t count;
    uint64_t rows, tiles;
} concatenation;

static void add_part(tw_builder *builder, concatenation *all, const tw_tensor_spec *spec) {
    const tw_operand *part = tw_add_input(builder, tw_text(builder, "part %u", all->count), spec);
    all->tensors[all->count] = part;
    const tw_operand *first = all->tensors[0];
    tw_require(builder, part->spec.rank >= 1, "%s has no dimension and needs at least 1", part->name);
    tw_require_dtype(builder, part, part == first ? TW_FLOAT_DTYPES : TW_DTYPE(first->spec.dtype));
    if (!tw_require(builder, tw_dimension(part, 0) == tw_dimension(first, 0),
                    "%s is %u wide and must be %u, as part 0 is", part->name, tw_dimension(part, 0),
                    tw_dimension(first, 0))) {
        return;
    }
    const uint32_t matrix_rows = tw_dimension(part, 1), tiles = part->paging.page_rows * part->paging.page_columns;
    all->parts[all->count++] = (concat_part){(uint32_t)all->tiles, tiles, (uint32_t)all->rows, matrix_rows};
    all->tiles += tiles;
    all->rows += (uint64_t)(part->paging.page_rows / tw_divide_up(matrix_rows, TW_TILE)) * matrix_rows;
    tw_require(builder, all->rows <= UINT32_MAX && all->tiles <= UINT32_MAX,
               "the parts have more rows or tiles than the limit of 2^32");
}

static void add_program(tw_builder *builder, const concatenation *all, const tw_operand *y) {
    const uint32_t tiles = (uint32_t)all->tiles;
    const uint32_t count = tw_min(tw_divide_up(tiles, PROCESSORS), tw_grid_size(builder->target));
    const tw_core_set cores = tw_first_cores(builder->target, count);
    const concat_settings settings = {all->count, y->paging.page_bytes / (TW_TILE * TW_TILE)};
    const concat_shape shape = {tw_dimension(y, 1), y->paging.page_columns, tw_last_tile_extent(tw_dimension(y, 0))};
    tw_require_l1(builder, (uint64_t)PROCESSORS * CONCAT_STAGE_TILES * y->paging.page_bytes, "the buffers for parts");
    for (uint32_t p = 0; p < PROCESSORS; ++p) {
        tw_add_cb(builder, &cores, CONCAT_CB_STAGE + p, y->spec.dtype, CONCAT_STAGE_TILES);
        tw_kernel_draft *mover =
            (p == 0 ? tw_add_reader : tw_add_writer)(builder, "concat/move.cpp", &cores, TW_WORDS(settings));
        tw_pass_tensor(builder, mover, y);
        tw_pass_common(builder, mover, TW_WORDS(shape));
        for (uint32_t i = 0; i < all->count; ++i) {
            tw_pass_tensor(builder, mover, all->tensors[i]);
            tw_pass_common(builder, mover, TW_WORDS(all->parts[i]));
        }
        for (uint32_t n = 0; n < count; ++n) {
            const tw_share run = tw_share_of(tiles, PROCESSORS * count, p * count + n);
            const concat_share share = {run.first, run.count};
            tw_pass_to_core(builder, mover, tw_nth_core(builder->target, n), TW_WORDS(share));
        }
    }
}

static void plan_concat(tw_builder *builder, const tw_concat_rows_args *args) {
    uint32_t count = TW_MAX_CONCAT_PARTS;
    while (count > 1 && !args->parts[count - 1]) {
        --count;
    }
    concatenation all = {0};
    for (uint32_t i = 0; i < count; ++i) {
        add_part(builder, &all, args->parts[i]);
    }
    if (!tw_planning(builder)) {
        return;
    }
    const tw_operand *first = all.tensors[0];
    const tw_tensor_spec spec = {.rank = 2,
                                 .shape = {(uint32_t)all.rows, tw_dimension(first, 0)},
                                 .dtype = first->spec.dtype,
                                 .layout = first->spec.layout,
                                 .memory = tw_interleaved_like(first).memory};
    const tw_operand *y = tw_add_output(builder, "y", &spec, args->y);
    if (tw_planning(builder)) {
        add_program(builder, &all, y);
    }
}

tw_status tw_op_concat_rows(const tw_concat_rows_args *args, const tw_target *target, tw_plan **plan, tw_error *error) {
    tw_builder builder;
    tw_begin_plan(&builder, "concat_rows", target, error);
    plan_concat(&builder, args);
    return tw_finish_plan(&builder, plan);
}
