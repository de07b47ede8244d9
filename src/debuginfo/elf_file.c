#include "debuginfo/elf_file.h"

#include <elfutils/libdw.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

enum { ROOM_FOR_EACH_ELF_BYTE = 32, LEAST_ROOM_BYTES = 1 << 16 };

bool tw_has_room_to_parse(size_t elf_bytes) {
    void *volatile room = malloc(ROOM_FOR_EACH_ELF_BYTE * elf_bytes + LEAST_ROOM_BYTES);
    const bool found = room != NULL;
    free(room);
    return found;
}

bool tw_elf_open(tw_elf_file *file, char *bytes, size_t count) {
    elf_version(EV_CURRENT);
    file->elf = elf_memory(bytes, count);
    file->dwarf = file->elf ? dwarf_begin_elf(file->elf, DWARF_C_READ, NULL) : NULL;
    return file->elf != NULL;
}

void tw_elf_close(tw_elf_file *file) {
    dwarf_end(file->dwarf);
    elf_end(file->elf);
}

/* NULL if there is no such section. */
static Elf_Data *section_named(const tw_elf_file *file, const char *name, GElf_Shdr *header) {
    size_t names = 0;
    elf_getshdrstrndx(file->elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        const char *found = gelf_getshdr(section, header) ? elf_strptr(file->elf, names, header->sh_name) : NULL;
        if (found && strcmp(found, name) == 0) {
            return elf_getdata(section, NULL);
        }
    }
    return NULL;
}

tw_elf_text tw_elf_text_of(const tw_elf_file *file) {
    GElf_Shdr header;
    const Elf_Data *data = section_named(file, ".text", &header);
    return data && data->d_buf ? (tw_elf_text){(uint32_t)header.sh_addr, (uint32_t)data->d_size, data->d_buf}
                               : (tw_elf_text){0};
}

void tw_elf_visit_relocations(const tw_elf_file *file, void (*visit)(void *context, uint32_t address), void *context) {
    GElf_Shdr header;
    Elf_Data *data = section_named(file, ".rela.text", &header);
    GElf_Rela relocation;
    for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
        visit(context, (uint32_t)relocation.r_offset);
    }
}

void tw_elf_find_symbols(const tw_elf_file *file, const char *const *names, uint32_t *values, size_t count) {
    GElf_Shdr header;
    Elf_Data *data = section_named(file, ".symtab", &header);
    GElf_Sym symbol;
    memset(values, 0, count * sizeof *values);
    /* The local symbols come first, and are most. */
    for (int i = data ? (int)header.sh_info : 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
        for (size_t wanted = 0; name && wanted < count; wanted++) {
            values[wanted] = strcmp(name, names[wanted]) == 0 ? (uint32_t)symbol.st_value : values[wanted];
        }
    }
}

bool tw_is_vendor_api(const char *path) {
    static const char *const folders[] = {"/tt_metal/hw/",    "/tt_metal/tt-llk/", "/tt_metal/hostdevcommon/",
                                          "/tt_metal/tools/", "/tt_metal/api/",    "/tt_metal/third_party/",
                                          "/sfpi/include/",   "/sfpi/compiler/",   "/include/c++/"};
    for (size_t i = 0; i < TW_COUNT_OF(folders); i++) {
        if (strstr(path, folders[i])) {
            return true;
        }
    }
    return false;
}
