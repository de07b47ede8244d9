#include "report/script/kinds.h"

#include <string.h>

#include "base/numbers.h"

#define STOCK "ttnn/operations/"

const tw_op_kind tw_untimed_kind = {"", "untimed", NULL};

/* The first that the name starts with. */
static const tw_op_kind library_kinds[] = {
    {"ops.linear", "matmul", NULL},
    {"ops.attention", "attention", "SDPAOperation"},
    {"ops.self_attention", "attention", "SDPAOperation"},
    {"ops.layer_norm", "normalisation", "LayerNorm"},
    {"ops.rms_norm", "normalisation", "LayerNorm"},
    {"ops.mean", "reduction", "Reduce"},
    {"ops.transpose", "data movement", "Transpose"},
    {"ops.concat_rows", "data movement", "Concat"},
    {"ops.split_heads", "data movement", "NlpCreateHeads"},
    {"ops.merge_heads", "data movement", "NLPConcatHeads"},
    {"ops.split_kcat", "data movement", NULL},
    {"ops.all_gather", "data movement", NULL},
    {"ops.", "other library ops", NULL},
};

/* The first that is in a kernel's path. Stock ops borrow the readers and writers of those near the end. */
static const tw_op_kind stock_kinds[] = {
    {STOCK "conv/", "convolution", NULL},
    {STOCK "experimental/conv3d/", "convolution", NULL},
    {STOCK "matmul/", "matmul", NULL},
    {STOCK "experimental/minimal_matmul/", "matmul", NULL},
    {STOCK "transformer/sdpa", "attention", "SDPAOperation"},
    {STOCK "normalization/softmax/", "normalisation", "Softmax"},
    {STOCK "moreh/moreh_softmax/", "normalisation", "Softmax"},
    {STOCK "normalization/groupnorm/", "normalisation", "GroupNorm"},
    {STOCK "normalization/layernorm/", "normalisation", "LayerNorm"},
    {STOCK "normalization/", "normalisation", NULL},
    {STOCK "reduction/generic/", "reduction", "Reduce"},
    {STOCK "reduction/", "reduction", NULL},
    {STOCK "pool/generic/", "reduction", "Pool2D"},
    {STOCK "pool/upsample/", "data movement", "UpSample"},
    {STOCK "embedding/", "data movement", "Embeddings"},
    {STOCK "sliding_window/halo/", "data movement", "Halo"},
    {STOCK "experimental/transformer/rotary_embedding", "elementwise", "RotaryEmbedding"},
    {STOCK "experimental/transformer/nlp_concat_heads", "data movement", "NLPConcatHeads"},
    {STOCK "experimental/transformer/nlp_create_qkv_heads", "data movement", "NlpCreateHeads"},
    {STOCK "eltwise/binary", "elementwise", "BinaryNg"},
    {STOCK "eltwise/ternary/", "elementwise", "Ternary"},
    {STOCK "eltwise/unary/device/kernels/compute/", "elementwise", "Unary"},
    {STOCK "copy/typecast/", "elementwise", "Typecast"},
    {STOCK "data_movement/untilize", "data movement", "Untilize"},
    {STOCK "data_movement/tilize", "data movement", "Tilize"},
    {STOCK "data_movement/transpose/", "data movement", "Transpose"},
    {STOCK "data_movement/permute/", "data movement", "Permute"},
    {STOCK "data_movement/reshape", "data movement", "Reshape"},
    {STOCK "data_movement/slice/", "data movement", "Slice"},
    {STOCK "data_movement/concat/", "data movement", "Concat"},
    {STOCK "data_movement/", "data movement", NULL},
    {STOCK, "other stock ops", NULL},
};

static const tw_op_kind own_kind = {"", "own kernels", NULL};

const tw_op_kind *tw_kind_of_op(const char *name, const char *const *paths, size_t count) {
    for (const tw_op_kind *kind = library_kinds; kind < library_kinds + TW_COUNT_OF(library_kinds); ++kind) {
        if (strncmp(name, kind->sign, strlen(kind->sign)) == 0) {
            return kind;
        }
    }
    for (const tw_op_kind *kind = stock_kinds; kind < stock_kinds + TW_COUNT_OF(stock_kinds); ++kind) {
        for (size_t i = 0; i < count; ++i) {
            if (strstr(paths[i], kind->sign)) {
                return kind;
            }
        }
    }
    return strncmp(name, "ttnn.", strlen("ttnn.")) == 0 ? &stock_kinds[TW_COUNT_OF(stock_kinds) - 1] : &own_kind;
}
