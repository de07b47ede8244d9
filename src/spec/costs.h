/* Every constant of the timing model, in cycles unless its name says otherwise, with where it comes from.
 * The Tensix instructions' are in tensix_costs.h and the vector functions' in vector_costs.c. "The vendor's binaries"
 * are those of ttnn 0.81.1, as the hardware front end runs them. docs/timing.md names the data sets and reports the
 * error. */
#pragma once

/* X(NAME, value, source) */
#define TW_COSTS(X)                                                                                          \
    /* Processors. Any other instruction takes one cycle, branches included. */                              \
    X(PRIVATE_LOAD, 2, "riscvbench: rv_load_stack")                                                          \
    X(L1_LOAD, 8, "riscvbench: rv_load_chase")                                                               \
    X(FOUR_L1_LOADS, 7, "riscvbench: rv_load_indep")                                                         \
    X(REGISTER_LOAD, 8, "ISA documents: 7 or more; programs.py: load")                                       \
    X(TENSIX_LOAD, 4, "ISA documents: 3 or more for semaphores, 4 or more for configuration")                \
    X(L1_ATOMIC, 12, "ISA documents")                                                                        \
    X(L1_STORE_QUARTERS, 21, "riscvbench: rv_store_spread")                                                  \
    X(L1_WHOLE_BLOCK_QUARTERS, 16, "riscvbench: rv_store_coalesce")                                          \
    X(STORE_QUEUE, 20, "assumed: four stores may be pending")                                                \
    X(MULTIPLY, 2, "riscvbench: rv_mul_dep")                                                                 \
    X(FLOAT_ARITHMETIC, 2, "ISA documents")                                                                  \
    X(RISCV_VECTOR_REGISTER, 2, "assumed: for each register of a group")                                     \
    X(DIVIDE_TRIVIAL, 2, "ISA documents")                                                                    \
    X(DIVIDE_LEAST, 6, "ISA documents")                                                                      \
    X(DIVIDE_MOST, 33, "riscvbench: rv_div")                                                                 \
    X(FENCE, 4, "microbenchmarks of another runtime")                                                        \
    X(POLL_EXIT, 6, "fitted, programs.py: half a turn of a polling loop, and a mispredicted branch")         \
    X(KERNEL_START, 300, "fitted, whole_ops.csv: the go signal's spread, the profiler's marks")              \
    X(INSTRUCTION_CACHE_BYTES, 4096, "riscvbench: phases f and g")                                           \
    X(INSTRUCTIONS_PER_MISS_CYCLE, 4, "riscvbench: phases f and g")                                          \
    X(COLD_BLOCK, 4, "riscvbench: the first runs of phase f; for 64 B of code")                              \
    X(COLD_JUMP, 12, "ISA documents: a read of L1, and a mispredicted branch")                               \
    X(COLD_CALLS, 8, "the vendor's binaries: the cold code behind 64 B of ours")                             \
    /* What an API call costs its processor, beyond setting up its arguments. */                             \
    X(CB_CALL, 20, "the vendor's binaries")                                                                  \
    X(CB_WAKE, 20, "the vendor's binaries: half a turn of the loop, and leaving it")                         \
    X(CB_STORE, 12, "the vendor's binaries: from a compute unit's last work to the CB's counter")            \
    X(SEMAPHORE_WAIT, 10, "the vendor's binaries")                                                           \
    X(READ_ISSUE, 18, "the vendor's binaries; an increment too")                                             \
    X(WRITE_ISSUE, 20, "noc.csv: small writes back to back")                                                 \
    X(STATEFUL_ISSUE, 13, "noc.csv: stateful writes back to back")                                           \
    X(ISSUE, 14, "noc.csv: how long a command takes to reach the NIU")                                       \
    X(PACKET_LOOP, 4, "nocbench: small writes of a length given at run time")                                \
    X(NOC_WAIT, 12, "the vendor's binaries")                                                                 \
    X(ZONE_MARK, 15, "noc.csv: single transfers against the slope of many")                                  \
    X(MAILBOX, 4, "assumed")                                                                                 \
    /* The NoC. */                                                                                           \
    X(FLIT_BYTES, 64, "ISA documents")                                                                       \
    X(PACKET_BYTES, 16384, "ISA documents")                                                                  \
    X(FLITS_PER_IDLE_CYCLE, 40, "noc.csv: one long stream")                                                  \
    X(HOP, 9, "ISA documents; noc.csv: 12 hops against 29")                                                  \
    X(ENTER_AND_LEAVE, 19, "noc.csv: one write and its barrier")                                             \
    X(READ_TURNAROUND, 8, "noc.csv: one read and its barrier")                                               \
    X(RESERVE_PER_HOP, 16, "noc.csv: unlinked multicasts against the depth of their tree")                   \
    X(RESERVE, 8, "noc.csv: the same")                                                                       \
    /* DRAM. */                                                                                              \
    X(DRAM_BYTES_PER_10_CYCLES, 472, "dramratebench: one bank")                                              \
    X(P100_DRAM_BYTES_PER_10_CYCLES, 430, "noc.csv: one core and one bank; whole_ops.csv bears it out")      \
    X(DRAM_LEAST_READ, 16, "noc.csv: small reads by every core")                                             \
    X(DRAM_LEAST_WRITE, 5, "noc.csv: small writes by every core")                                            \
    X(DRAM_TURNAROUND, 4, "fitted, programs.py: stream")                                                     \
    X(DRAM_ROW_BYTES, 4096, "assumed: a GDDR6 page of 2 KiB in each of two channels")                        \
    X(DRAM_OPEN_ROWS, 16, "assumed: one for each of a GDDR6 channel's banks, taken in turn")                 \
    X(DRAM_ROW_CYCLE, 83, "fitted, programs.py: eight cores that load rows 128 KiB apart")                   \
    X(DRAM_GATHERED_BYTES, 2048, "assumed: shorter accesses are reordered to share a row cycle")             \
    X(DRAM_REPLIES, 16, "dramratebench: the fastest of many readers")                                        \
    X(L1_REPLIES, 2, "noc.csv: all_from_all")                                                                \
    X(BUFFER_FLITS, 24, "noc.csv: all_to_all")                                                               \
    X(SHARED_BUFFERS, 3, "the vendor's note on virtual channels: so many stalled ones starve a link")        \
    X(STARVED_SLOWDOWN, 8, "noc.csv: all_from_all; the note gives 16 for as long as the stall lasts")        \
    X(RESTART, 1, "noc.csv: small writes, for each ring of the route")                                       \
    X(OVERLAP_PER_LINK, 12, "fitted, programs.py: ring")                                                     \
    X(MOST_OVERLAP_PERCENT, 45, "fitted, programs.py: ring")                                                 \
    X(MOST_SHARERS, 4, "assumed: channels of a link that are busy at once")                                  \
    X(TAKE_REQUEST, 10, "noc.csv: every core reading from one")                                              \
    X(TAKE_WRITE, 4, "noc.csv: every core writing to one")                                                   \
    X(TAKE_INCREMENT, 11, "noc.csv: handshake")                                                              \
    X(CONTESTED_PERCENT, 14, "noc.csv: row_to_row")                                                          \
    X(RETRY_QUARTERS, 3, "noc.csv: row_to_row")                                                              \
    X(RETRY_RESERVING, 300, "noc.csv: row_to_row, shallow trees against deep ones")                          \
    X(DRAM_READ, 105, "noc.csv: one DRAM read against one L1 read")                                          \
    X(DRAM_WRITE, 28, "noc.csv: one DRAM write against one L1 write")                                        \
    X(DRAM_WRITE_BUFFER, 400, "noc.csv: four large writes to one bank against many")                         \
    /* Compute, for one tile. */                                                                             \
    X(COMPUTE_ISSUE, 6, "the vendor's binaries")                                                             \
    X(UNPACK_CALL_ONE, 16, "the vendor's binaries: with one operand")                                        \
    X(UNPACK_CALL_TWO, 10, "the vendor's binaries: with two")                                                \
    X(UNPACK_DELAY, 8, "the vendor's binaries: from the call to the unpacker")                               \
    X(UNPACK_INIT_ONE, 33, "the vendor's binaries")                                                          \
    X(UNPACK_INIT_TWO, 62, "the vendor's binaries")                                                          \
    X(UNPACK_FORMAT, 24, "the vendor's binaries: for each Src")                                              \
    X(MATH_INIT, 38, "the vendor's binaries")                                                                \
    X(MATMUL_INIT, 62, "the vendor's binaries")                                                              \
    X(PACK_FORMAT, 95, "the vendor's binaries")                                                              \
    X(PACK_SETTING, 12, "the vendor's binaries")                                                             \
    X(UNPACK_LEAD, 45, "the vendor's binaries: how far the MOP expander is ahead of the unit")               \
    X(MATH_LEAD, 10, "the vendor's binaries: the same")                                                      \
    X(PACK_LEAD, 30, "the vendor's binaries: the same")                                                      \
    X(COMPUTE_START, 170, "the vendor's binaries")                                                           \
    X(DEST_HANDOVER, 4, "the vendor's binaries")                                                             \
    X(MATH_TURNOVER, 10, "programs.py: matmul; from a commit to the next operation")                         \
    X(PACK_SET_UP, 10, "the vendor's binaries: from a commit to the first pack")                             \
    X(PACK_DRAIN, 12, "the vendor's binaries: from the last pack to the release")                            \
    X(COPROCESSOR_QUEUE, 32, "ISA documents: instructions that a thread may run ahead")                      \
    X(HANDLE_CODE, 100, "assumed: the most between two SFPI operators that is bookkeeping, and so free")     \
    X(COMPUTED_ADDRESS, 2, "the vendor's binaries: the processor puts such a vector load or store together") \
    X(OPERATIONS_AHEAD, 8, "tensixbench: short runs of matmul_tiles against long ones")                      \
    X(UNPACK_BYTES_PER_CYCLE, 64, "microbenchmarks of another runtime")                                      \
    X(UNPACK_LEAST, 16, "the vendor's binaries")                                                             \
    X(UNPACK_MOST, 32, "whole fp32 tile ops: a transpose takes 36")                                          \
    X(MATMUL_PHASE, 16, "ISA documents")                                                                     \
    X(MATMUL_TILE, 2, "the vendor's binaries")                                                               \
    X(MATMUL_CALL, 18, "tensixbench: more, for matmul_tiles")                                                \
    X(TILE_PASS, 15, "the vendor's binaries: a copy, a sum or one phase of a product")                       \
    X(FURTHER_PHASE, 23, "whole fp32 tile ops: a column sum at HiFi4 takes 83")                              \
    X(ROW_SUM_PHASE, 12, "the vendor's binaries")                                                            \
    X(ROW_MAX, 98, "compute_tiles.csv: reduce_row_max")                                                      \
    X(SCALAR_TURN, 42, "the vendor's binaries")                                                              \
    X(DEST_TO_SRC, 38, "the vendor's binaries")                                                              \
    X(UNPACK_TO_DEST, 105, "the vendor's binaries: the two threads wait for each other")                     \
    X(TRANSPOSE, 36, "whole fp32 tile ops")                                                                  \
    X(TRANSPOSE_DEST, 128, "the vendor's binaries")                                                          \
    X(SFPU_SLOW_RESULT, 2, "ISA documents: multiply-adds, tables, swaps and shifts across lanes")            \
    X(SFPU_DRAIN, 2, "assumed: from the start of the SFPU's last instruction until it is idle")              \
    X(PACK, 33, "the vendor's binaries")

#define TW_COST_ENUMERATOR(name, value, source) TW_COST_##name = (value),
enum { TW_COSTS(TW_COST_ENUMERATOR) };
#undef TW_COST_ENUMERATOR
