/* The calls from a kernel into the chip. One table serves both sides.
 *
 * A call is `addi x0, x0, NUMBER` then `ecall`, so that its number is known at decode. Arguments are in a0 to a7.
 * A call with a result overwrites a0; no other register changes. Memory may change, the tw_firmware included.
 *
 * A note is `.insn r 0x0B, KIND % 8, KIND / 8, rd, rs1, rs2`. It changes nothing and takes no time: it tells the
 * checker where the value in rd came from, or of state that the card has and the model does not need. */
#pragma once

#include "tw_abi/hardware.h"

/* X(NAME, number of arguments, has a result, order). A SHARED call waits for the chip's clock to reach the
 * processor's; a LOCAL one concerns no other processor and need not. Nor need one that only WAITS for
 * something that stays true once it is. */
#define TW_CALLS(X)                                                                                                 \
    X(EXIT, 0, 0, SHARED)                                                                                           \
    /* Transfers. `low` and `high` are the halves of a NoC address, `flags` are TW_NOC_*. */                        \
    X(NOC_READ, 5, 0, SHARED)         /* low, high, L1 address, bytes, flags */                                     \
    X(NOC_WRITE, 6, 0, SHARED)        /* low, high, L1 address, bytes, flags, num_dests (1 if unicast) */           \
    X(NOC_WRITE_INLINE, 6, 0, SHARED) /* low, high, value, byte enables, flags, num_dests */                        \
    X(NOC_INCREMENT, 6, 0, SHARED)    /* low, high, amount, unused, flags, num_dests */                             \
    X(NOC_WAIT, 3, 0, WAITS)          /* tw_niu_counter, NoC, transaction id or TW_ANY_TRANSACTION */               \
    X(NOC_TEST, 3, 1, SHARED)         /* the same; gives 1 if the wait would be over */                             \
    X(SEMAPHORE_WAIT, 3, 0, SHARED)   /* L1 address, value, 0 for equality or 1 for at least */                     \
    /* Circular buffers: CB, pages. On a compute kernel only the thread concerned calls. */                         \
    X(CB_RESERVE, 2, 0, WAITS)                                                                                      \
    X(CB_PUSH, 2, 0, SHARED)                                                                                        \
    X(CB_WAIT, 2, 0, WAITS)                                                                                         \
    X(CB_POP, 2, 0, SHARED)                                                                                         \
    X(CB_TEST_RESERVE, 2, 1, SHARED)                                                                                \
    X(CB_TEST_WAIT, 2, 1, SHARED)                                                                                   \
    /* The unpack thread. A CB may be TW_NO_CB. Operations are words made by TW_MATRIX_WORD. */                     \
    X(UNPACK_FORMATS, 3, 0, LOCAL) /* CB for SrcA, CB for SrcB, 1 at start-up */                                    \
    X(UNPACK_INIT, 1, 0, LOCAL)    /* operation */                                                                  \
    X(UNPACK, 6, 0, SHARED)        /* operation, CB and tile for SrcA, CB and tile for SrcB, row length or row   */ \
    /* The math thread. Dest indices count from the start of its half. */                                           \
    X(MATH_START, 0, 0, SHARED)                                                                                     \
    X(MATH_INIT, 1, 0, LOCAL) /* operation, with its fidelity and switches */                                       \
    X(MATH, 2, 0, SHARED)     /* operation, Dest index */                                                           \
    X(DEST_ACQUIRE, 0, 0, WAITS)                                                                                    \
    X(DEST_COMMIT, 0, 0, SHARED)                                                                                    \
    /* The vector unit, from the math or the pack thread. */                                                        \
    X(VECTOR_INIT, 1, 0, LOCAL) /* word made by TW_VECTOR_WORD */                                                   \
    X(VECTOR, 8, 0, LOCAL)      /* that word, Dest index of the result and of three operands, three parameters */   \
    X(SFPI, 4, 1, LOCAL)        /* one instruction of hand-written vector code: its code, three operands */         \
    /* The pack thread. */                                                                                          \
    X(PACK_FORMAT, 2, 0, LOCAL)  /* CB, 1 at start-up */                                                            \
    X(PACK_SETTING, 2, 0, LOCAL) /* tw_pack_setting, value */                                                       \
    X(PACK, 3, 0, SHARED)        /* Dest index, CB, tile or TW_NEXT_TILE */                                         \
    X(PACK_ROWS, 5, 0, SHARED)   /* Dest index, CB, tile row, tile column, tiles in a row: untilized */             \
    X(DEST_WAIT, 0, 0, WAITS)                                                                                       \
    X(DEST_RELEASE, 0, 0, SHARED)                                                                                   \
    /* Any thread. */                                                                                               \
    X(UNIT_SYNC, 0, 0, LOCAL)      /* waits until this thread's unit is idle */                                     \
    X(MAILBOX_WRITE, 2, 0, SHARED) /* tw_processor_kind of the receiver, value */                                   \
    X(MAILBOX_READ, 1, 1, SHARED)  /* tw_processor_kind of the sender */                                            \
    X(CMATH, 1, 1, LOCAL)          /* see tw_abi/math_functions.h: it may read a0 to a6, and changes a0 to a3 */    \
    X(ZONE_BEGIN, 1, 0, LOCAL)     /* address of the name */                                                        \
    X(ZONE_END, 0, 0, LOCAL)                                                                                        \
    X(WAYPOINT, 1, 0, LOCAL)      /* up to four characters, the first in the low byte */                            \
    X(PRINT, 6, 0, LOCAL)         /* passed on to listeners as they are */                                          \
    X(ASSERT_FAILED, 1, 0, LOCAL) /* address of the condition's text */                                             \
    X(REFUSE, 1, 0, LOCAL)        /* address of the name of what is not modelled */

#define TW_CALL_ENUMERATOR(name, arguments, result, order) TW_CALL_##name,
typedef enum { TW_CALLS(TW_CALL_ENUMERATOR) TW_CALL_COUNT } tw_call;
#undef TW_CALL_ENUMERATOR

typedef enum {
    /* rd is the address of a page within its bank, rs1 the tensor's address and rs2 the page's number. */
    TW_NOTE_DRAM_PAGE,
    TW_NOTE_L1_PAGE,
    /* The order in which the packer now takes a tile from Dest. */
    TW_NOTE_PACKS_TILES,
    TW_NOTE_PACKS_TILIZED,
    TW_NOTE_PACKS_ROWS,
    /* rs1 is the CB that the init of a copy, a transpose, a tilize or an untilize names. */
    TW_NOTE_INIT_CB,
    /* The shape that an init or a call names. rs1 is a block's width in tiles, or 0 for a fast form; rs2 is a row's. */
    TW_NOTE_TILIZE_INIT,
    TW_NOTE_TILIZE,
    TW_NOTE_TILIZE_UNINIT, /* rs1 is 1 for the plain form */
    TW_NOTE_UNTILIZE_INIT,
    TW_NOTE_UNTILIZE,
    /* rs1 is a TW_NOTED_MATMUL, and rs2 the tiles in a row of the left matrix. */
    TW_NOTE_MATMUL_INIT,
    TW_NOTE_MATMUL,
    /* Hand-written vector code sets or reads the programmable constant rs1. rs2 is 1 if it is set to 2.0. */
    TW_NOTE_SETS_CONSTANT,
    TW_NOTE_READS_CONSTANT,
    /* The init, or a call, of a routine that is written in SFPI. rs1 is the vector word whose init sets the same. */
    TW_NOTE_ROUTINE_INIT,
    TW_NOTE_ROUTINE,
    /* Values are put in the vector unit's registers for later calls, or such a call uses them. */
    TW_NOTE_KEEPS_REGISTERS,
    TW_NOTE_USES_REGISTERS,
    /* rs1 is a TW_NOTED_BUFFER. rs2 is the high half of a NoC address, bytes, a transaction id or packets. */
    TW_NOTE_STATE_TARGET,
    TW_NOTE_STATE_LENGTH,
    TW_NOTE_WRITE_ID,
    TW_NOTE_READS_COUNTED,
    TW_NOTE_KINDS
} tw_note;

typedef enum { TW_NOT_TRANSPOSED, TW_TRANSPOSED, TW_TRANSPOSED_AS_INIT } tw_transposition;

/* The sides count from 1 and are at most 16, so the word fits one instruction. */
#define TW_NOTED_MATMUL(columns, rows, transposition) \
    (((columns)-1U) % 16U | ((rows)-1U) % 16U << 4 | (uint32_t)(transposition) << 8)
#define TW_NOTED_BUFFER(command_buffer, noc) ((uint32_t)(command_buffer) << 1 | (uint32_t)(noc))

#define TW_NOC_INDEX_MASK 0x1U
#define TW_NOC_MULTICAST 0x2U
#define TW_NOC_LOOPBACK 0x4U
#define TW_NOC_LINKED 0x8U
#define TW_NOC_POSTED 0x10U
#define TW_NOC_STATEFUL 0x20U             /* a `with_state` form, which programs fewer registers */
#define TW_NOC_SEMAPHORE 0x40U            /* a write made by a semaphore call */
#define TW_NOC_RUNTIME_LENGTH 0x800U      /* the compiler did not know the length, so that loop remains */
#define TW_NOC_ONE_PACKET 0x10000U        /* a form that has no such loop, and counts one packet */
#define TW_NOC_UNCOUNTED 0x20000U         /* the call counts none */
#define TW_NOC_COUNTED_AS_POSTED 0x40000U /* of a stateful write */
#define TW_NOC_EMULATED 0x80000U          /* an inline write that is sent as an ordinary one */
#define TW_NOC_OTHER_BUFFER 0x100000U     /* a write that keeps off the command buffer of plain writes */
#define TW_NOC_CHANNEL_SHIFT 8U
#define TW_NOC_CHANNEL_MASK 0x7U
#define TW_NOC_TRANSACTION_SHIFT 12U
#define TW_UNICAST_CHANNEL 1U
#define TW_MULTICAST_CHANNEL 4U

/* Costs as in src/spec/costs.h, but of routines that make no call. */
#define TW_PAGE_ADDRESS_CYCLES 4 /* noc.csv: pages; beyond ours, for a bank's offset and its coordinates' form */
#define TW_SET_STATE_CYCLES 8    /* the vendor's binaries */

#define TW_NEXT_TILE 0xFFFFFFFFU
