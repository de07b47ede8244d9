/* A coprocessor with a small L1, and the few lines of set-up that move data through it.
 * Field positions are written out here from the ISA documents, not taken from the model. */
#pragma once

#include "front/hw/tensix/datapath/datapath.h"
#include "support/tensix_opcodes.h"

enum { RIG_L1_BYTES = 0x8000, RIG_RECORDS = 256 };
enum { UNPACK = TW_TENSIX_TRISC0, MATH = TW_TENSIX_TRISC1, PACK = TW_TENSIX_TRISC2 };

typedef struct {
    tw_coprocessor *coprocessor;
    uint64_t cycle; /* of every access */
    /* Runs each record at once, with all of L1 outside its declared range inverted, and checks that it stays so. */
    bool checks_ranges;
    char refusal[400];
    uint32_t wakes[4];
    uint64_t woken_at[4];
    uint32_t stores; /* by the scalar unit, to registers */
    uint32_t stored_address, stored_values[64];
    uint64_t stored_at;
    tw_tensix_note notes[TW_NOTE_GET_WAIT + 1]; /* the latest of each kind */
    uint64_t records_run;
    uint32_t queued;
    tw_tensix_record queue[RIG_RECORDS];
    uint8_t *l1; /* on the heap, so that the sanitizer guards its ends */
} tensix_rig;

void tensix_rig_start(tensix_rig *rig, tw_simd simd, bool plain);
void tensix_rig_end(tensix_rig *rig);
void tensix_rig_run_records(tensix_rig *rig);

tw_tensix_reply tensix_push(tensix_rig *rig, uint32_t client, uint32_t instruction);
tw_tensix_reply tensix_load(tensix_rig *rig, uint32_t client, uint32_t address);
tw_tensix_reply tensix_store(tensix_rig *rig, uint32_t client, uint32_t address, uint32_t value);

/* These fail the test unless all is done. */
void tensix_run(tensix_rig *rig, uint32_t client, const uint32_t *instructions, size_t count);
void tensix_configure(tensix_rig *rig, uint32_t word, uint32_t mask, uint32_t value);
uint32_t tensix_gpr(tensix_rig *rig, uint32_t client, uint32_t index);

#define TENSIX_RUN(rig, client, ...) \
    tensix_run(rig, client, (const uint32_t[]){__VA_ARGS__}, sizeof(uint32_t[]){__VA_ARGS__} / sizeof(uint32_t))

/* Sets an unpacker up for a tile of `datums` at `address`, to the start of its bank or of Dest. */
void tensix_aim_unpacker(tensix_rig *rig, uint32_t src, uint32_t from, uint32_t to, bool to_dest, uint32_t address,
                         uint32_t datums);

/* `read_control` is PCK_DEST_RD_CTRL. Exponents take 64 bytes. */
void tensix_aim_packer(tensix_rig *rig, uint32_t read_control, uint32_t through, uint32_t to, uint32_t address);

/* Packs a multiple of four rows as one tile, and runs the records. */
void tensix_pack(tensix_rig *rig, uint32_t first_row, uint32_t rows);
