/* A kernel's ELF file: its code, its symbols, and the functions that each instruction belongs to. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct Elf *elf;
    struct Dwarf *dwarf; /* NULL if it has no debug information */
} tw_elf_file;

/* libdw ends the process if an allocation fails, so it is called only when there is ample room for this much of a
 * file to be parsed. */
bool tw_has_room_to_parse(size_t elf_bytes);

/* `bytes` must outlive it. False if they are no ELF file. */
bool tw_elf_open(tw_elf_file *file, char *bytes, size_t count);
void tw_elf_close(tw_elf_file *file);

typedef struct {
    uint32_t address, bytes;
    const void *data;
} tw_elf_text;

/* It has no bytes if the file has no code. */
tw_elf_text tw_elf_text_of(const tw_elf_file *file);

/* Calls `visit` with each address of the code that a loader may change. */
void tw_elf_visit_relocations(const tw_elf_file *file, void (*visit)(void *context, uint32_t address), void *context);

/* Looks up several symbols at once. One that is absent has the value 0. */
void tw_elf_find_symbols(const tw_elf_file *file, const char *const *names, uint32_t *values, size_t count);

/* Whether a file is one of the headers or start-up sources that the vendor builds into every kernel. */
bool tw_is_vendor_api(const char *path);

/* ---- functions.c ---- */

/* A function, or one inlined call of it. */
typedef struct {
    const char *name; /* with no template arguments and no scope; it is not terminated */
    size_t name_length;
    bool is_api;
    void *entry; /* its Dwarf_Die */
} tw_function;

typedef struct {
    /* Callers come before the calls that are inlined in them. The result is passed to `cover`. */
    uint32_t (*enter)(void *context, const tw_function *function);
    /* For each range of addresses of the function that was entered last. */
    void (*cover)(void *context, const tw_function *function, uint32_t entered, uint32_t first, uint32_t end);
} tw_function_visitor;

void tw_elf_visit_functions(const tw_elf_file *file, const tw_function_visitor *visitor, void *context);

/* False unless the call's template argument or parameter of this name is a known constant. */
bool tw_function_constant(const tw_function *function, const char *name, uint32_t *value);
