/* The functions of an ELF file and their inlined calls, from DWARF. */
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

#include "debuginfo/elf_file.h"

enum { MOST_DEPTH = 128, MOST_ORIGINS = 4 };

typedef struct {
    const tw_function_visitor *visitor;
    void *context;
    const char *last_file; /* most functions are declared where the one before them is */
    bool last_is_api;
} walk;

static bool is_api(walk *w, Dwarf_Die *entry) {
    const char *file = dwarf_decl_file(entry);
    if (file != w->last_file) {
        w->last_file = file;
        w->last_is_api = !file || tw_is_vendor_api(file);
    }
    return w->last_is_api;
}

static void visit_function(walk *w, Dwarf_Die *entry) {
    Dwarf_Addr base = 0;
    Dwarf_Addr first = 0;
    Dwarf_Addr end = 0;
    ptrdiff_t next = dwarf_ranges(entry, 0, &base, &first, &end);
    if (next <= 0) {
        return;
    }
    const char *name = dwarf_diename(entry);
    const tw_function function = {name ? name : "", name ? strcspn(name, "<") : 0, is_api(w, entry), entry};
    const uint32_t entered = w->visitor->enter(w->context, &function);
    for (; next > 0; next = dwarf_ranges(entry, next, &base, &first, &end)) {
        w->visitor->cover(w->context, &function, entered, (uint32_t)first, (uint32_t)end);
    }
}

static void visit_children(walk *w, Dwarf_Die *parent, unsigned depth) {
    Dwarf_Die child;
    if (depth == MOST_DEPTH || dwarf_child(parent, &child) != 0) {
        return;
    }
    do {
        const int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
            visit_function(w, &child);
        }
        visit_children(w, &child, depth + 1);
    } while (dwarf_siblingof(&child, &child) == 0);
}

/* The kernel's code is all in the first unit. */
void tw_elf_visit_functions(const tw_elf_file *file, const tw_function_visitor *visitor, void *context) {
    Dwarf_CU *first = NULL;
    Dwarf_Die unit;
    if (file->dwarf && dwarf_get_units(file->dwarf, NULL, &first, NULL, NULL, &unit, NULL) == 0) {
        visit_children(&(walk){visitor, context, NULL, true}, &unit, 0);
    }
}

/* The compiler gives a constant parameter either a value, or locations that each compute one. */
static bool constant_of(Dwarf_Die *parameter, uint32_t *value) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    if (dwarf_formudata(dwarf_attr_integrate(parameter, DW_AT_const_value, &attribute), &number) == 0) {
        *value = (uint32_t)number;
        return true;
    }
    Dwarf_Addr addresses[3];
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    if (dwarf_getlocations(dwarf_attr(parameter, DW_AT_location, &attribute), 0, &addresses[0], &addresses[1],
                           &addresses[2], &steps, &count) <= 0 ||
        count != 2 || steps[1].atom != DW_OP_stack_value) {
        return false;
    }
    const bool is_literal = steps->atom >= DW_OP_lit0 && steps->atom <= DW_OP_lit31;
    *value = is_literal ? (uint32_t)(steps->atom - DW_OP_lit0) : (uint32_t)steps->number;
    return is_literal || (steps->atom >= DW_OP_const1u && steps->atom <= DW_OP_consts);
}

static bool find_constant(Dwarf_Die *parent, const char *name, uint32_t *value) {
    Dwarf_Die child;
    for (bool exists = dwarf_child(parent, &child) == 0; exists; exists = dwarf_siblingof(&child, &child) == 0) {
        const int tag = dwarf_tag(&child);
        const bool is_parameter = tag == DW_TAG_formal_parameter || tag == DW_TAG_template_value_parameter;
        const char *found = is_parameter ? dwarf_diename(&child) : NULL;
        if (found && strcmp(found, name) == 0) {
            return constant_of(&child, value);
        }
    }
    return false;
}

/* Template arguments are with the declaration that a call refers to, perhaps by way of another. */
bool tw_function_constant(const tw_function *function, const char *name, uint32_t *value) {
    Dwarf_Die entry = *(Dwarf_Die *)function->entry;
    for (unsigned i = 0; !find_constant(&entry, name, value); i++) {
        Dwarf_Attribute origin;
        const bool refers =
            dwarf_attr(&entry, DW_AT_abstract_origin, &origin) || dwarf_attr(&entry, DW_AT_specification, &origin);
        if (i == MOST_ORIGINS || !refers || !dwarf_formref_die(&origin, &entry)) {
            return false;
        }
    }
    return true;
}
