/* Everything about a kernel, apart from the contents of files, that its binaries depend on. */
#pragma once

#include <xxhash.h>

#include "compiler/cache/files.h"
#include "spec/chips.h"
#include "tilewright/program.h"

enum { TW_UNUSED_CB = 255 };

typedef XXH128_hash_t tw_key;

typedef struct {
    const tw_kernel *kernel;
    const tw_chip_spec *chip;
    const char *path;     /* absolute; for a kernel given as text, a name under TW_TEXT_DIRECTORY */
    const char **folders; /* searched for includes, in order */
    uint32_t folders_count;
    const char *forwards; /* the one of them with the headers that cmake/Compat.cmake writes */
    bool asserts, prints;
    uint8_t formats[TW_CBS]; /* a tw_dtype or TW_UNUSED_CB */
    uint64_t source_hash;    /* of the main file, if there is one */
    tw_key settings_key;     /* of all that every thread is given */
} tw_request;

#define TW_TEXT_DIRECTORY "/source-text"

/* Finds the source. The request lives in `arena`, and points into `program`. */
tw_status tw_request_make(const tw_chip_spec *chip, const tw_program *program, const tw_kernel *kernel, tw_files *files,
                          tw_arena *arena, tw_request *request, tw_error *error);
/* Equal keys mean equal binaries, for one compiler and while no file changes. */
tw_key tw_request_key(const tw_request *request, tw_processor_kind thread);

tw_key tw_key_add(tw_key key, const void *bytes, size_t count);
tw_key tw_key_add_text(tw_key key, const char *text);
