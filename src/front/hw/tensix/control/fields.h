/* The configuration fields that the model reads, under the vendor's names, and the codes of the number formats. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TW_CONFIG_WORDS = 224, TW_FIRST_GLOBAL_WORD = 180, TW_THREAD_CONFIG_WORDS = 68 };

#define FIELD(word, shift, width) ((word) << 16 | (shift) << 8 | (width))

static inline uint32_t bits_at(uint32_t x, uint32_t shift, uint32_t width) {
    return x >> shift & UINT32_MAX >> (32 - width);
}

static inline uint32_t word_of(uint32_t field) { return field >> 16; }
static inline uint32_t field_in(uint32_t word, uint32_t field) { return bits_at(word, field >> 8 & 255, field & 255); }
static inline uint32_t get(const uint32_t *words, uint32_t field) { return field_in(words[word_of(field)], field); }

/* The nth of several fields that are packed side by side from this one on. */
static inline uint32_t get_nth(const uint32_t *words, uint32_t field, uint32_t n) {
    const uint32_t bit = (field >> 8 & 255) + n * (field & 255);
    return bits_at(words[word_of(field) + bit / 32], bit % 32, field & 255);
}

/* Each thread's own. An address modifier adds its number to the word. */
enum {
    CFG_STATE_ID_StateID = FIELD(0, 0, 1),
    DEST_TARGET_REG_CFG_MATH_Offset = FIELD(1, 0, 12),
    DISABLE_IMPLIED_SRCA_FMT_Base = FIELD(2, 0, 1), /* SrcB's is in the next word */
    SFPU_DEST_FMT_Enable = FIELD(4, 0, 1),
    SRCA_SET_Base = FIELD(5, 0, 2), /* SrcB's is in the next word */
    SRCA_SET_SetOvrdWithAddr = FIELD(5, 2, 1),
    CLR_DVALID_Disable = FIELD(7, 0, 1), /* for each Src */
    FIDELITY_BASE_Phase = FIELD(11, 0, 2),
    ADDR_MOD_AB = FIELD(12, 0, 8), /* for each Src */
    ADDR_MOD_DST = FIELD(28, 0, 16),
    SFPU_STACK_Incr = FIELD(36, 0, 10),
    ADDR_MOD_PACK = FIELD(37, 0, 16),
    UNPACK_MISC_CFG = FIELD(41, 0, 8), /* for each unpacker */
    ADDR_MOD_BIAS_BiasIncr = FIELD(47, 0, 4),
    FP16A_FORCE_Enable = FIELD(55, 0, 1),
    TENSIX_TRISC_SYNC_TrackGlobalCfg = FIELD(56, 0, 1),
    TENSIX_TRISC_SYNC_TrackGPR = FIELD(56, 2, 1),
    TENSIX_TRISC_SYNC_TrackTensixInstructions = FIELD(56, 4, 1),
    STREAM_ID_SYNC_BankSel = FIELD(59, 0, 6),
};

/* The matrix and vector units', and those of the whole coprocessor. */
enum {
    ALU_FORMAT_SPEC_REG_Override = FIELD(0, 0, 5), /* for SrcA, SrcB and the packer: a format, and a bit to use it */
    ALU_ROUNDING_MODE_Fpu_srnd_en = FIELD(1, 0, 1),
    ALU_ROUNDING_MODE_Gasket_srnd_en = FIELD(1, 1, 1),
    ALU_ROUNDING_MODE_Packer_srnd_en = FIELD(1, 2, 1),
    ALU_ROUNDING_MODE_Padding = FIELD(1, 3, 10),
    ALU_ROUNDING_MODE_GS_LF = FIELD(1, 13, 1),
    ALU_ROUNDING_MODE_Bfp8_HF = FIELD(1, 14, 1),
    ALU_FORMAT_SPEC_REG0_Unsigned = FIELD(1, 15, 1), /* for each Src */
    ALU_FORMAT_SPEC_Format = FIELD(1, 17, 4),        /* for SrcA, SrcB and the packer */
    ALU_ACC_CTRL_Fp32_enabled = FIELD(1, 29, 1),
    ALU_ACC_CTRL_SFPU_Fp32_enabled = FIELD(1, 30, 1),
    ALU_ACC_CTRL_INT8_math_enabled = FIELD(1, 31, 1),
    ALU_ACC_CTRL_Zero_Flag_disabled_src = FIELD(2, 0, 1),
    ALU_ACC_CTRL_Zero_Flag_disabled_dst = FIELD(2, 1, 1),
    RISC_DEST_ACCESS_CTRL = FIELD(3, 14, 5), /* for each thread */
    STATE_RESET_EN = FIELD(4, 0, 1),
    DEST_OFFSET_Enable = FIELD(5, 0, 1),
    DEST_REGW_BASE_Base = FIELD(6, 0, 16),
    DEST_SP_BASE_Base = FIELD(7, 0, 16),
    PRNG_SEED_Seed_Val = FIELD(186, 0, 32),
    SCRATCH_val = FIELD(209, 0, 32), /* for each thread */
    L1_CACHE_TAG_SEARCH_ACCEL_Search_Enable = FIELD(212, 0, 1),
    DEST_ACCESS_CFG_swizzle_32b = FIELD(220, 0, 1),
    DEST_ACCESS_CFG_remap_addrs = FIELD(220, 1, 1),
    DEST_ACCESS_CFG_zeroacc_absolute_tile_mode = FIELD(220, 3, 1),
    SRC_ACCESS_CFG = FIELD(221, 0, 4),
    CHICKEN_BITS_sfpu_scbd_disable = FIELD(222, 0, 1),
};

/* The packer's. Strides go X, Y, Z, W. */
enum {
    STACC_RELU_ApplyRelu = FIELD(2, 2, 2),
    STACC_RELU_ReluThreshold = FIELD(2, 6, 16),
    INT_DESCALE_Enable = FIELD(8, 0, 1),
    INT_DESCALE_Mode = FIELD(8, 1, 1),
    PCK0_ADDR_CTRL_REG_0_stride = FIELD(12, 0, 16),
    PCK0_ADDR_CTRL_REG_1_stride = FIELD(14, 0, 16),
    PCK0_ADDR_BASE_REG_0_Base = FIELD(16, 0, 18),
    PCK0_ADDR_BASE_REG_1_Base = FIELD(17, 0, 18),
    PCK_DEST_RD_CTRL_Read_32b_data = FIELD(18, 0, 1),
    PCK_DEST_RD_CTRL_Read_unsigned = FIELD(18, 1, 1),
    PCK_DEST_RD_CTRL_Read_int8 = FIELD(18, 2, 1), /* reads raw, whatever the format */
    PCK_DEST_RD_CTRL_Round_10b_mant = FIELD(18, 3, 1),
    PCK_EDGE_TILE_FACE_SET_SELECT_select = FIELD(19, 0, 2), /* for each context */
    PCK_EDGE_TILE_FACE_SET_SELECT_enable = FIELD(19, 8, 1),
    TILE_ROW_SET_MAPPING = FIELD(20, 0, 2), /* for each row of each set */
    PCK_EDGE_OFFSET_mask = FIELD(24, 0, 16),
    PCK_EDGE_MODE_mode = FIELD(24, 16, 1),
    PCK_EDGE_TILE_ROW_SET_SELECT_select = FIELD(24, 17, 2), /* for each context */
    TILE_FACE_SET_MAPPING = FIELD(36, 0, 2),                /* for each face of each set */
    INT_DESCALE_VALUES_SEC0_Value = FIELD(187, 0, 5),

    /* A context adds its number to the word. */
    PACK_COUNTERS_pack_reads_per_xy_plane = FIELD(28, 8, 8),
    PACK_COUNTERS_pack_yz_transposed = FIELD(28, 23, 1),
    PACK_COUNTERS_auto_ctxt_inc_xys_cnt = FIELD(28, 24, 8),
    DEST_TARGET_REG_CFG_PACK_Offset = FIELD(180, 0, 12),
    DEST_TARGET_REG_CFG_PACK_ZOffset = FIELD(180, 12, 6),

    /* Context 0's. Those of contexts 1 and 3 lie TW_ODD_CONTEXT_WORDS on, and 2 and 3 are in the second section. */
    REG1_Exp_section_size = FIELD(68, 16, 16),
    REG1_L1_Dest_addr = FIELD(69, 0, 32),
    REG1_Disable_zero_compress = FIELD(70, 0, 1),
    REG1_Add_l1_dest_addr_offset = FIELD(70, 1, 1),
    REG1_Out_data_format = FIELD(70, 4, 4),
    REG1_In_data_format = FIELD(70, 8, 4),
    REG1_Dis_shared_exp_assembler = FIELD(70, 12, 1),
    REG1_Auto_set_last_pacr_intf_sel = FIELD(70, 13, 1),
    REG1_Enable_out_fifo = FIELD(70, 14, 1),
    REG1_Sub_l1_tile_header_size = FIELD(70, 15, 1),
    REG1_Source_interface_selection = FIELD(70, 16, 1),
    REG1_Add_tile_header_size = FIELD(70, 22, 1),
    REG1_pack_dis_y_pos_start_offset = FIELD(70, 23, 1),
    REG8_Add_tile_header_size = FIELD(70, 17, 1),
    REG8_pack_dis_y_pos_start_offset = FIELD(70, 18, 1),
    REG1_Downsample_mask = FIELD(71, 0, 16),
    REG1_Downsample_rate = FIELD(71, 16, 3),
    REG1_Pack_L1_Acc = FIELD(71, 19, 1),
    REG1_Exp_threshold_en = FIELD(71, 20, 1),
    REG1_Exp_threshold = FIELD(71, 24, 8),

    /* One for each section. */
    REG1_pack_start_intf_pos = FIELD(70, 17, 4),
    REG1_Pac_LF8_4b_exp = FIELD(71, 23, 1),
    REG9_Pack_fifo_size = FIELD(101, 0, 17), /* an odd context's is two words on */
};

enum { TW_SECTION_WORDS = 48, TW_ODD_CONTEXT_WORDS = 28 };

/* Unpacker 0's. Those of unpacker 1 are in the second section, or as the comment says. */
enum {
    UNP_ADDR_BASE_REG_1_Base = FIELD(49, 0, 18), /* 12 words on */
    UNP_FORCED_SHARED_EXP = FIELD(50, 0, 8),     /* 12 words on */
    UNP0_ADD_DEST_ADDR_CNTR = FIELD(50, 8, 1),
    UNP_ADDR_CTRL_REG_1_stride = FIELD(56, 0, 16), /* 2 words on */
    TileDescriptor_InDataFormat = FIELD(64, 0, 4),
    TileDescriptor_IsUncompressed = FIELD(64, 4, 1),
    TileDescriptor_NoBFPExpSection = FIELD(64, 5, 1),
    TileDescriptor_XDim = FIELD(64, 16, 16),
    TileDescriptor_YDim = FIELD(65, 0, 8),
    TileDescriptor_ZDim = FIELD(65, 16, 8),
    TileDescriptor_WDim = FIELD(66, 0, 8),
    TileDescriptor_DigestSize = FIELD(67, 24, 8),
    REG1_Unp_LF8_4b_exp = FIELD(71, 22, 1),
    REG2_Out_data_format = FIELD(72, 0, 4),
    REG2_Context_count = FIELD(72, 6, 2),
    REG2_Haloize_mode = FIELD(72, 8, 1),
    REG2_Tileize_mode = FIELD(72, 9, 1),
    REG2_Unpack_Src_Reg_Set_Upd = FIELD(72, 10, 1),
    REG2_Unpack_If_Sel = FIELD(72, 11, 1),
    REG2_Upsample_rate = FIELD(72, 12, 2),
    REG2_Ovrd_data_format = FIELD(72, 14, 1),
    REG2_Shift_amount = FIELD(72, 16, 4), /* for each context */
    REG2_Tileize_stride = FIELD(72, 16, 12),
    REG2_Disable_zero_compress = FIELD(73, 0, 1), /* for contexts 0 to 3, and from the 16th on for 4 to 7 */
    REG2_Unpack_if_sel = FIELD(73, 4, 1),         /* likewise */
    REG2_Force_shared_exp = FIELD(73, 8, 1),
    REG2_Context_count_non_log2_en = FIELD(73, 12, 1),
    REG2_Unpack_fifo_size = FIELD(75, 0, 17),
    REG3_Base_address = FIELD(76, 0, 32), /* for each of eight contexts */
    REG5_Dest_address = FIELD(84, 0, 16), /* for each of four */
    REG5_Tile_x_dim = FIELD(86, 0, 16),
    REG7_Offset_address = FIELD(92, 0, 16), /* a word for each of four */
    REG7_Unpack_formats = FIELD(92, 16, 8), /* in and out; contexts 4 to 7 have the second byte */
};

#undef FIELD

typedef enum {
    TW_FORMAT_FP32,
    TW_FORMAT_FP16,
    TW_FORMAT_BFP8_A,
    TW_FORMAT_BFP4_A,
    TW_FORMAT_TF32,
    TW_FORMAT_BF16,
    TW_FORMAT_BFP8,
    TW_FORMAT_BFP4,
    TW_FORMAT_INT32,
    TW_FORMAT_INT16,
    TW_FORMAT_FP8,
    TW_FORMAT_BFP2_A,
    TW_FORMAT_INT8 = 14,
    TW_FORMAT_BFP2,
} tw_format_code;

typedef struct {
    const char *name;
    uint8_t bits; /* 0 if the code names no format */
    bool is_block, is_integer;
    bool has_short_exponent; /* five bits; an 8-bit integer is held as if it had */
} tw_format_facts;

extern const tw_format_facts tw_format_table[16];

enum { TW_PACKER_FORMAT = 2 };

/* The configured format of SrcA (0), SrcB (1) or the packer's pipeline. */
static inline uint32_t configured_format(const uint32_t *config, uint32_t which) {
    const uint32_t override = get_nth(config, ALU_FORMAT_SPEC_REG_Override, which);
    return override & 16 ? override & 15 : get_nth(config, ALU_FORMAT_SPEC_Format, which);
}

/* A field that changes results in a way that is not modelled, and so must be zero. */
typedef struct {
    uint32_t field;
    const char *name;
} tw_named_field;

#define TW_NAMED(field) \
    { field, #field }
