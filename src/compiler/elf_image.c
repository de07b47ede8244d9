#include "compiler/elf_image.h"

#include <errno.h>
#include <gelf.h>
#include <stdbool.h>
#include <string.h>

#include "base/error.h"
#include "tw_abi/memory_map.h"

typedef struct {
    Elf32_Shdr text, strings, data, bss, refused;
    uint32_t constructor, stored_function;
} sections;

/* The optimiser takes a constructor that it has emptied off the list of constructors, but leaves the function. */
static uint32_t find_constructor(Elf *elf, Elf_Scn *table, size_t names) {
    static const char PREFIX[] = "_GLOBAL__sub_";
    Elf_Data *data = elf_getdata(table, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
        const char *name = elf_strptr(elf, names, symbol.st_name);
        if (name && strncmp(name, PREFIX, strlen(PREFIX)) == 0) {
            return (uint32_t)symbol.st_value;
        }
    }
    return 0;
}

/* Jump tables hold addresses too, but of labels. */
static uint32_t find_stored_function(Elf *elf, Elf_Scn *relocations, size_t table) {
    Elf_Data *data = elf_getdata(relocations, NULL);
    Elf_Scn *symbols = elf_getscn(elf, table);
    const Elf32_Shdr *header = symbols ? elf32_getshdr(symbols) : NULL;
    GElf_Rela relocation;
    for (int i = 0; header && header->sh_offset % _Alignof(Elf32_Sym) == 0 && gelf_getrela(data, i, &relocation); i++) {
        GElf_Sym symbol;
        if (gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation.r_info), &symbol) &&
            GELF_ST_TYPE(symbol.st_info) == STT_FUNC) {
            return (uint32_t)symbol.st_value;
        }
    }
    return 0;
}

static bool find_sections(Elf *elf, size_t elf_bytes, sections *found) {
    size_t names = 0;
    if (elf_getshdrstrndx(elf, &names)) {
        return false;
    }
    for (Elf_Scn *section = elf_nextscn(elf, NULL); section; section = elf_nextscn(elf, section)) {
        const Elf32_Shdr *header = elf32_getshdr(section);
        const char *name = header ? elf_strptr(elf, names, header->sh_name) : NULL;
        if (!name) {
            return false;
        }
        if (header->sh_type == SHT_SYMTAB && header->sh_offset % _Alignof(Elf32_Sym) == 0) {
            found->constructor = find_constructor(elf, section, header->sh_link);
        }
        if (strcmp(name, ".rela.data") == 0 && header->sh_offset % _Alignof(Elf32_Rela) == 0) {
            found->stored_function = find_stored_function(elf, section, header->sh_link);
        }
        Elf32_Shdr *slot = strcmp(name, ".text") == 0         ? &found->text
                           : strcmp(name, ".strings") == 0    ? &found->strings
                           : strcmp(name, ".data") == 0       ? &found->data
                           : strcmp(name, ".bss") == 0        ? &found->bss
                           : strcmp(name, ".tw_refused") == 0 ? &found->refused
                                                              : NULL;
        if (slot && slot != &found->bss && (uint64_t)header->sh_offset + header->sh_size > elf_bytes) {
            return false;
        }
        if (slot) {
            *slot = *header;
        }
    }
    return true;
}

/* The strings must follow the instructions in the file as they do in memory, for the two to be one block. */
static bool is_laid_out(const sections *found) {
    const Elf32_Shdr *text = &found->text;
    const Elf32_Shdr *strings = &found->strings;
    return text->sh_addr == TW_CODE_BASE && (!found->data.sh_size || found->data.sh_addr == TW_DATA_BASE) &&
           (!found->bss.sh_size || found->bss.sh_addr >= (uint64_t)TW_DATA_BASE + found->data.sh_size) &&
           (!strings->sh_size || (strings->sh_offset >= (uint64_t)text->sh_offset + text->sh_size &&
                                  strings->sh_offset - text->sh_offset == strings->sh_addr - text->sh_addr));
}

tw_status tw_elf_image_read(char *elf, size_t elf_bytes, tw_elf_image *result, tw_error *error) {
    elf_version(EV_CURRENT);
    errno = 0;
    Elf *parsed = elf_memory(elf, elf_bytes);
    const Elf32_Ehdr *header = parsed ? elf32_getehdr(parsed) : NULL;
    sections found = {0};
    const bool sound = header && header->e_machine == EM_RISCV && header->e_shoff % _Alignof(Elf32_Shdr) == 0 &&
                       find_sections(parsed, elf_bytes, &found) && is_laid_out(&found);
    const uint32_t entry = sound ? header->e_entry : 0;
    elf_end(parsed);
    if (!sound && errno == ENOMEM) {
        return tw_out_of_memory(error);
    }
    if (!sound) {
        return tw_fail(error, TW_ERROR_SYSTEM, "the compiler's output cannot be read as a kernel for RV32");
    }
    const Elf32_Shdr *last_code = found.strings.sh_size ? &found.strings : &found.text;
    *result = (tw_elf_image){
        .image = {.code = (const uint8_t *)elf + found.text.sh_offset,
                  .code_bytes = last_code->sh_addr + last_code->sh_size - TW_CODE_BASE,
                  .instruction_bytes = found.text.sh_size,
                  .data = (const uint8_t *)elf + found.data.sh_offset,
                  .data_bytes = found.data.sh_size,
                  .static_bytes =
                      found.bss.sh_size ? found.bss.sh_addr + found.bss.sh_size - TW_DATA_BASE : found.data.sh_size,
                  .entry = entry},
        .refusals = elf + found.refused.sh_offset,
        .refusals_bytes = found.refused.sh_size,
        .constructor = found.constructor,
        .stored_function = found.stored_function,
    };
    return TW_OK;
}
