#include "compiler/prelude.h"

#include <stdio.h>

#include "spec/formats.h"

static void write_banks(FILE *out, const char *memory, uint32_t banks) {
    fprintf(out, "#define NUM_%s_BANKS %u\n", memory, banks);
    if (banks & (banks - 1)) {
        fprintf(out, "#define IS_NOT_POW2_NUM_%s_BANKS 1\n", memory);
    } else {
        fprintf(out, "#define LOG_BASE_2_OF_NUM_%s_BANKS %d\n", memory, __builtin_ctz(banks));
    }
}

static void write_thread(FILE *out, const tw_kernel *kernel, tw_processor_kind thread) {
    static const char *const NAMES[] = {"BRISC", "NCRISC", "UNPACK", "MATH", "PACK"};
    const tw_compute_config *config = &kernel->compute;
    fprintf(out, "#define PROCESSOR_INDEX %d\n", thread);
    if (thread < TW_UNPACK) {
        fprintf(out, "#define COMPILE_FOR_%s 1\n#define NOC_INDEX %u\n#define NOC_MODE %d\n", NAMES[thread],
                kernel->noc, kernel->dynamic_noc);
        return;
    }
    fprintf(out, "#define COMPILE_FOR_TRISC %d\n#define TRISC_%s 1\n#define UCK_CHLKC_%s 1\n#define NOC_MODE 0\n",
            thread - TW_UNPACK, NAMES[thread], NAMES[thread]);
    fprintf(out, "#define TW_FP32_DEST %d\n#define TW_FULL_SYNC %d\n", config->fp32_dest, config->full_sync);
    if (thread != TW_UNPACK) {
        fprintf(out, "#define TW_PHASES %d\n#define TW_APPROXIMATE %d\n",
                config->fidelity == TW_FIDELITY_DEFAULT ? TW_HIFI4 : config->fidelity, config->approximate);
    }
}

static void write_arguments(FILE *out, const tw_kernel *kernel) {
    fputs("#define KERNEL_COMPILE_TIME_ARGS ", out);
    for (uint32_t i = 0; i < kernel->compile_args.count; i++) {
        fprintf(out, "%s%u", i ? "," : "", kernel->compile_args.words[i]);
    }
    fprintf(out, "\n#define TW_COMPILE_TIME_ARG_COUNT %u\n", kernel->compile_args.count);
    fputs(kernel->named_args_count ? "#define KERNEL_COMPILE_TIME_ARG_MAP " : "", out);
    for (uint32_t i = 0; i < kernel->named_args_count; i++) {
        fputs(i ? ",{\"" : "{\"", out);
        for (const char *letter = kernel->named_args[i].name; *letter; letter++) {
            fprintf(out, "\\%03o", (unsigned char)*letter);
        }
        fprintf(out, "\",%u}", kernel->named_args[i].value);
    }
    fputc('\n', out);
}

typedef enum { IN_L1, UNPACKED, BEFORE_PACKING, TILE_BYTES, CB_TABLES } cb_table;

static void describe_cb(const tw_request *request, tw_processor_kind thread, uint32_t cb, uint32_t entries[CB_TABLES]) {
    const tw_compute_config *config = &request->kernel->compute;
    const uint32_t format = request->formats[cb];
    const bool wide_dest = thread >= TW_UNPACK && config->fp32_dest;
    const uint32_t in_dest = wide_dest ? TW_FLOAT32 : TW_BFLOAT16;
    entries[IN_L1] = entries[UNPACKED] = entries[BEFORE_PACKING] = format;
    if (format == TW_FLOAT32) {
        entries[UNPACKED] = config->unpack_to_dest >> cb & 1 ? TW_FLOAT32 : wide_dest ? TW_TF32 : TW_BFLOAT16;
        entries[BEFORE_PACKING] = in_dest;
    } else if (tw_is_block_float(format)) {
        entries[BEFORE_PACKING] = config->bfp8_pack_precise ? in_dest : TW_BFLOAT8_B;
    }
    entries[TILE_BYTES] = tw_tile_bytes(format == TW_UNUSED_CB ? TW_BFLOAT8_B : (tw_dtype)format);
}

static void write_formats(FILE *out, const tw_request *request, tw_processor_kind thread) {
    static const char *const NAMES[] = {"IN_L1", "UNPACKED", "BEFORE_PACKING", "TILE_BYTES"};
    uint32_t entries[TW_CBS][CB_TABLES];
    for (uint32_t cb = 0; cb < TW_CBS; cb++) {
        describe_cb(request, thread, cb, entries[cb]);
    }
    for (cb_table table = IN_L1; table < CB_TABLES; table++) {
        fprintf(out, "#define TW_CBS_%s ", NAMES[table]);
        for (uint32_t cb = 0; cb < TW_CBS; cb++) {
            fprintf(out, "%u,", entries[cb][table]);
        }
        fputc('\n', out);
    }
}

/* A value may be several statements on several lines. The blank line ends one whose last character is a backslash. */
static void write_defines(FILE *out, const tw_kernel *kernel) {
    for (uint32_t i = 0; i < kernel->defines_count; i++) {
        const tw_define *define = &kernel->defines[i];
        fprintf(out, "#define %s ", define->name);
        for (const char *letter = define->value; letter && *letter; letter++) {
            const bool continues = letter[0] == '\\' && (letter[1] == '\n' || letter[1] == '\r');
            fputc(continues || *letter == '\n' || *letter == '\r' ? ' ' : *letter, out);
        }
        fputs("\n\n", out);
    }
}

bool tw_prelude_write(const char *path, const tw_request *request, tw_processor_kind thread) {
    FILE *out = fopen(path, "we");
    if (!out) {
        return false;
    }
    fputs("#line 1 \"<launch settings>\"\n", out);
    write_banks(out, "DRAM", request->chip->dram_banks);
    write_banks(out, "L1", tw_chip_cores(request->chip));
    write_thread(out, request->kernel, thread);
    write_arguments(out, request->kernel);
    write_formats(out, request, thread);
    fputs(request->asserts ? "#define TW_ASSERTS 1\n" : "", out);
    fputs(request->prints ? "#define DEBUG_PRINT_ENABLED 1\n" : "", out);
    /* The launcher's defines come last, so that a short name cannot upset the headers before them. */
    fputs("#include \"tw_device/prelude.h\"\n#line 1 \"<defines>\"\n", out);
    write_defines(out, request->kernel);
    const bool failed = ferror(out);
    return fclose(out) == 0 && !failed;
}
