/* Every constant of the timing model, in cycles unless its name says otherwise, with where it comes from.
 * The vector unit's are in vector_costs.c. docs/timing.md names the data sets and reports the error. */
#pragma once

/* X(NAME, value, source) */
#define TW_COSTS(X)                                                                                      \
    /* Processors. Any other instruction takes one cycle, branches included. */                          \
    X(PRIVATE_LOAD, 2, "riscvbench: rv_load_stack")                                                      \
    X(L1_LOAD, 8, "riscvbench: rv_load_chase")                                                           \
    X(FOUR_L1_LOADS, 7, "riscvbench: rv_load_indep")                                                     \
    X(REGISTER_LOAD, 7, "ISA documents")                                                                 \
    X(TENSIX_LOAD, 4, "ISA documents: 3 or more for semaphores, 4 or more for configuration")            \
    X(L1_ATOMIC, 12, "ISA documents")                                                                    \
    X(L1_STORE_QUARTERS, 21, "riscvbench: rv_store_spread")                                              \
    X(L1_WHOLE_BLOCK_QUARTERS, 16, "riscvbench: rv_store_coalesce")                                      \
    X(STORE_QUEUE, 20, "assumed: four stores may be pending")                                            \
    X(MULTIPLY, 2, "riscvbench: rv_mul_dep")                                                             \
    X(FLOAT_ARITHMETIC, 2, "ISA documents")                                                              \
    X(RISCV_VECTOR_REGISTER, 2, "assumed: for each register of a group")                                 \
    X(DIVIDE_TRIVIAL, 2, "ISA documents")                                                                \
    X(DIVIDE_LEAST, 6, "ISA documents")                                                                  \
    X(DIVIDE_MOST, 33, "riscvbench: rv_div")                                                             \
    X(FENCE, 4, "microbenchmarks of another runtime")                                                    \
    X(INSTRUCTION_CACHE_BYTES, 4096, "riscvbench: phases f and g")                                       \
    X(INSTRUCTIONS_PER_MISS_CYCLE, 4, "riscvbench: phases f and g")                                      \
    /* What an API call costs its processor, beyond setting up its arguments. */                         \
    X(CB_CALL, 20, "microbenchmarks of another runtime: 22 to 32 with the arguments")                    \
    X(CB_WAKE, 12, "assumed: half a turn of the loop, and leaving it")                                   \
    X(SEMAPHORE_WAIT, 14, "assumed: a fence, an L1 load and a branch")                                   \
    X(READ_INTERVAL, 34, "noc.csv: small reads back to back, other than by the page calls")              \
    X(WRITE_ISSUE, 20, "noc.csv: small writes back to back")                                             \
    X(ISSUE, 14, "noc.csv: reads, the page calls and stateful writes")                                   \
    X(PACKET_LOOP, 6, "nocbench: small writes of a length given at run time")                            \
    X(NOC_WAIT, 12, "assumed: a register load, a fence and a branch")                                    \
    X(ZONE_MARK, 15, "noc.csv: single transfers against the slope of many")                              \
    X(MAILBOX, 4, "assumed")                                                                             \
    /* The NoC. */                                                                                       \
    X(FLIT_BYTES, 64, "ISA documents")                                                                   \
    X(PACKET_BYTES, 16384, "ISA documents")                                                              \
    X(FLITS_PER_IDLE_CYCLE, 40, "noc.csv: one long stream")                                              \
    X(HOP, 9, "ISA documents; noc.csv: 12 hops against 29")                                              \
    X(ENTER_AND_LEAVE, 19, "noc.csv: one write and its barrier")                                         \
    X(READ_TURNAROUND, 8, "noc.csv: one read and its barrier")                                           \
    X(RESERVE_PER_HOP, 16, "noc.csv: unlinked multicasts against the depth of their tree")               \
    X(RESERVE, 8, "noc.csv: the same")                                                                   \
    /* DRAM. */                                                                                          \
    X(DRAM_BYTES_PER_10_CYCLES, 472, "dramratebench: one bank")                                          \
    X(DRAM_LEAST_READ, 16, "noc.csv: small reads by every core")                                         \
    X(DRAM_LEAST_WRITE, 5, "noc.csv: small writes by every core")                                        \
    X(DRAM_TURNAROUND, 8, "fitted, programs.py: stream")                                                 \
    X(DRAM_REPLIES, 16, "dramratebench: the fastest of many readers")                                    \
    X(L1_REPLIES, 2, "noc.csv: all_from_all")                                                            \
    X(BUFFER_FLITS, 24, "noc.csv: all_to_all")                                                           \
    X(SHARED_BUFFERS, 3, "the vendor's note on virtual channels: so many stalled ones starve a link")    \
    X(STARVED_SLOWDOWN, 8, "noc.csv: all_from_all; the note gives 16 for as long as the stall lasts")    \
    X(RESTART, 1, "noc.csv: all_to_all, small writes")                                                   \
    X(OVERLAP_PER_LINK, 14, "fitted, programs.py: ring")                                                 \
    X(HIDDEN_OVERLAP_LINKS, 4, "fitted, noc.csv: row_to_row, against programs.py: ring")                 \
    X(MOST_OVERLAP_PERCENT, 45, "fitted, programs.py: ring")                                             \
    X(MOST_SHARERS, 4, "assumed: channels of a link that are busy at once")                              \
    X(TAKE_REQUEST, 10, "noc.csv: every core reading from one")                                          \
    X(TAKE_WRITE, 4, "noc.csv: every core writing to one")                                               \
    X(TAKE_INCREMENT, 11, "noc.csv: handshake")                                                          \
    X(CONTESTED_PERCENT, 14, "noc.csv: row_to_row")                                                      \
    X(RETRY_QUARTERS, 3, "noc.csv: row_to_row")                                                          \
    X(RETRY_RESERVING, 300, "noc.csv: row_to_row, shallow trees against deep ones")                      \
    X(DRAM_READ, 105, "noc.csv: one DRAM read against one L1 read")                                      \
    X(DRAM_WRITE, 28, "noc.csv: one DRAM write against one L1 write")                                    \
    X(DRAM_WRITE_BUFFER, 400, "noc.csv: four large writes to one bank against many")                     \
    /* Compute, for one tile. */                                                                         \
    X(COMPUTE_ISSUE, 6, "assumed")                                                                       \
    X(COMPUTE_INIT, 12, "assumed")                                                                       \
    X(COMPUTE_FORMAT, 16, "assumed")                                                                     \
    X(COMPUTE_START, 150, "assumed")                                                                     \
    X(DEST_HANDOVER, 4, "assumed")                                                                       \
    X(COPROCESSOR_QUEUE, 32, "ISA documents: instructions that a thread may run ahead")                  \
    X(HANDLE_CODE, 100, "assumed: the most between two SFPI operators that is bookkeeping, and so free") \
    X(OPERATIONS_AHEAD, 8, "tensixbench: short runs of matmul_tiles against long ones")                  \
    X(UNPACK_BYTES_PER_CYCLE, 64, "microbenchmarks of another runtime")                                  \
    X(UNPACK_LEAST, 16, "assumed")                                                                       \
    X(UNPACK_MOST, 32, "whole fp32 tile ops: a transpose takes 36")                                      \
    X(UNPACK_REDUCE, 37, "compute_tiles.csv: reduce_row_max")                                            \
    X(MATMUL_PHASE, 17, "tensixbench: matmul_tiles against fidelity")                                    \
    X(MATMUL_CALL, 18, "tensixbench: the same")                                                          \
    X(ELEMENTWISE_PHASE, 8, "ISA documents: an 8 x 16 block a cycle")                                    \
    X(ELEMENTWISE_CALL, 10, "assumed")                                                                   \
    X(DEST_TO_SRC, 32, "assumed")                                                                        \
    X(TRANSPOSE, 36, "whole fp32 tile ops")                                                              \
    X(TRANSPOSE_DEST, 128, "assumed")                                                                    \
    X(POOL_PHASE, 16, "whole fp32 tile ops: a column sum at HiFi4 takes 83")                             \
    X(POOL_CALL, 19, "the same")                                                                         \
    X(ROW_SUM_TURN, 47, "whole fp32 tile ops: a row sum at HiFi4 takes 130")                             \
    X(ROW_MAX_TURN, 63, "compute_tiles.csv: reduce_row_max")                                             \
    X(SFPU_SLOW_RESULT, 2, "ISA documents: multiply-adds, tables, swaps and shifts across lanes")        \
    X(SFPU_DRAIN, 2, "assumed: from the start of the SFPU's last instruction until it is idle")          \
    X(PACK, 32, "assumed: whole fp32 tile ops take 36")                                                  \
    X(PACK_ACCUMULATE, 16, "assumed: more, for reading L1")

#define TW_COST_ENUMERATOR(name, value, source) TW_COST_##name = (value),
enum { TW_COSTS(TW_COST_ENUMERATOR) };
#undef TW_COST_ENUMERATOR
