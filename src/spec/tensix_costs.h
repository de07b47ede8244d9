/* The timing constants of the Tensix coprocessor by instruction, in the form of costs.h. An instruction that is not
 * named takes one cycle. The vector unit has its own. */
#pragma once

/* X(NAME, value, source) */
#define TW_TENSIX_COSTS(X)                                                                        \
    /* The front end. */                                                                          \
    X(QUEUE_PUSHES, 28, "ISA documents")                                                          \
    X(PUSH_LATENCY, 4, "assumed: from a processor's store to the wait gate")                      \
    X(MOP_QUEUE, 8, "assumed: instructions that fit between the MOP expander and the wait gate")  \
    X(GATE_LAG, 1, "ISA documents")                                                               \
    /* Configuration and the scalar unit. */                                                      \
    X(CONFIG_LATENCY, 2, "ISA documents")                                                         \
    X(STREAM_CONFIG_LATENCY, 5, "ISA documents")                                                  \
    X(SCALAR_ARITHMETIC, 3, "ISA documents, for Wormhole: 3 or 4")                                \
    X(SCALAR_ACCESS, 3, "ISA documents, for Wormhole: 3 or more")                                 \
    X(SCALAR_RETRYING_ACCESS, 15, "ISA documents, for Wormhole: 15 or more")                      \
    X(SCALAR_ACCESS_LATENCY, 8, "assumed: as a processor's load from L1")                         \
    X(MOVER_BYTES_PER_CYCLE, 16, "assumed")                                                       \
    /* The matrix unit. */                                                                        \
    X(MATRIX_LATENCY, 5, "ISA documents")                                                         \
    X(DEST_HAZARD, 6, "tensixbench: sums into one block of Dest")                                 \
    X(MOVE_TO_DEST_LATENCY, 4, "ISA documents")                                                   \
    X(MOVE_TO_A_LATENCY, 2, "ISA documents")                                                      \
    X(MOVE_TO_B_LATENCY, 4, "ISA documents")                                                      \
    X(SHIFT_B, 2, "ISA documents")                                                                \
    X(BANK_RELEASE, 2, "assumed: until the unpacker may write a bank that was given back")        \
    /* The unpackers and the packer. */                                                           \
    X(UNPACK_ADDRESS, 2, "ISA documents, for Wormhole")                                           \
    X(UNPACK_WIDE_DATUMS, 32, "a cycle; microbenchmarks of bf16, and whole fp32 tile ops")        \
    X(UNPACK_NARROW_DATUMS, 64, "a cycle; the same 64 bytes as bf16, as whole_ops.csv bears out") \
    X(UNPACK_PORT_BYTES, 112, "a cycle, for both; fitted, programs.py: matmul; Wormhole has 80")  \
    X(UNPACK_LATENCY, 10, "assumed: a read of L1 and the conversion")                             \
    X(PACK_ROWS, 2, "a cycle; programs.py: matmul, and whole fp32 tile ops take 36")              \
    X(PACK_ACCUMULATED_BYTES, 64, "a cycle; fitted, whole_ops.csv")                               \
    X(PACK_QUEUE, 8, "fitted, programs.py: matmul; how far a thread may be ahead")                \
    X(PACK_LATENCY, 6, "fitted, programs.py: matmul; the conversion and a write to L1")

#define TW_TENSIX_COST_ENUMERATOR(name, value, source) TW_TENSIX_##name = (value),
enum { TW_TENSIX_COSTS(TW_TENSIX_COST_ENUMERATOR) };
#undef TW_TENSIX_COST_ENUMERATOR
