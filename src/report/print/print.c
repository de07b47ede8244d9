#include "report/print/print.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/list.h"
#include "base/text_stream.h"
#include "report/print/format.h"

/* A line is broken, and a format takes no more values, past these. */
enum { MAX_LINE_BYTES = 1 << 16, MAX_VALUES = 1 << 16 };
/* An endless loop that prints would fill the disk before it met the cycle limit. */
enum { MAX_LAUNCH_BYTES = 64 << 20 };

static const char *const PROCESSOR_NAMES[TW_PROCESSORS_PER_CORE] = {"BR", "NC", "TR0", "TR1", "TR2"};

/* What one processor is in the middle of printing. */
typedef struct {
    tw_text_stream pending; /* text with no line ending yet */
    const char *format;
    TW_LIST(tw_printed) values;
    uint32_t width, precision; /* the settings of the stream style */
    char base, notation;
} print_stream;

typedef struct {
    tw_listener listener;
    tw_chip_view *chip;
    const tw_chip_spec *spec;
    FILE *out;
    size_t written_bytes;
    bool prefixes, out_of_memory;
    bool cores[TW_MAX_TENSIX_CORES], kinds[TW_PROCESSORS_PER_CORE];
    print_stream streams[TW_MAX_TENSIX_CORES * TW_PROCESSORS_PER_CORE];
} printer;

static void write_lines(printer *self, uint32_t processor, bool unfinished_too) {
    print_stream *from = &self->streams[processor];
    const uint32_t core = processor / TW_PROCESSORS_PER_CORE;
    if (fflush(from->pending.out) || ferror(from->pending.out)) {
        self->out_of_memory = true;
        return;
    }
    if (from->pending.text.count == 0) {
        return;
    }
    char *line = from->pending.text.items;
    const char *end = line + from->pending.text.count;
    while (line < end && self->written_bytes <= MAX_LAUNCH_BYTES) {
        const char *ending = memchr(line, '\n', (size_t)(end - line));
        if (!ending && !unfinished_too && end - line < MAX_LINE_BYTES) {
            break;
        }
        if (self->prefixes) {
            self->written_bytes +=
                (size_t)fprintf(self->out, "0:(x=%u,y=%u):%s: ", core % self->spec->grid_x, core / self->spec->grid_x,
                                PROCESSOR_NAMES[processor % TW_PROCESSORS_PER_CORE]);
        }
        const size_t bytes = (size_t)((ending ? ending : end) - line);
        fwrite(line, 1, bytes, self->out);
        fputc('\n', self->out);
        self->written_bytes += bytes + 1;
        line += bytes + (ending != NULL);
    }
    from->pending.text.count = (size_t)(end - line);
    memmove(from->pending.text.items, line, from->pending.text.count);
}

static void stream_value(print_stream *from, const tw_code_info *code, const tw_printed *value) {
    const bool is_real = value->kind == TW_PRINT_FLOAT || value->kind == TW_PRINT_DOUBLE;
    const tw_print_style style = {.align = '>',
                                  .type = (char)(is_real                             ? from->notation
                                                 : value->kind == TW_PRINT_CHARACTER ? 's'
                                                                                     : from->base),
                                  .has_precision = true,
                                  .width = from->width,
                                  .precision = from->precision};
    tw_print_value(from->pending.out, code, value, &style);
    from->width = 0;
}

/* False if out of memory. */
static bool take_value(print_stream *from, const tw_code_info *code, const tw_printed *value) {
    if (value->kind == TW_PRINT_FORMAT) {
        const char *format = code->queries->string_at(code, (uint32_t)value->bits);
        from->format = format ? format : "(a format must be a string literal)\n";
        from->values.count = 0;
    } else if (value->kind == TW_PRINT_END) {
        tw_print_formatted(from->pending.out, code, from->format ? from->format : "", from->values.items,
                           from->values.count);
        from->format = NULL;
    } else if (value->kind == TW_PRINT_WIDTH || value->kind == TW_PRINT_PRECISION) {
        *(value->kind == TW_PRINT_WIDTH ? &from->width : &from->precision) = (uint32_t)value->bits;
    } else if (value->kind == TW_PRINT_BASE || value->kind == TW_PRINT_NOTATION) {
        *(value->kind == TW_PRINT_BASE ? &from->base : &from->notation) = (char)(value->bits & 0x7F);
    } else if (!from->format) {
        stream_value(from, code, value);
    } else if (from->values.count < MAX_VALUES) {
        tw_printed *kept = TW_LIST_ADD(&from->values);
        if (!kept) {
            return false;
        }
        *kept = *value;
    }
    return true;
}

static void notify(tw_listener *listener, const tw_event *event) {
    printer *self = (printer *)listener;
    const tw_processor_state *processor = event->processor;
    print_stream *from = &self->streams[processor->id];
    if (!self->cores[processor->core] || !self->kinds[processor->kind] || self->out_of_memory) {
        return;
    }
    if (!from->pending.out) {
        *from = (print_stream){.precision = 6, .base = 'd', .notation = 'g'};
        tw_text_open(&from->pending);
    }
    const tw_printed value = {(tw_print_kind)event->print.kind, event->print.argument, event->print.bits};
    self->out_of_memory = !from->pending.out || !take_value(from, processor->code, &value);
    if (!self->out_of_memory) {
        write_lines(self, processor->id, false);
    }
    if (self->out_of_memory || self->written_bytes > MAX_LAUNCH_BYTES) {
        tw_sim_stop(self->chip->sim, TW_ENDED_BY_LISTENER);
    }
}

/* "x,y" or "(x,y)", and any spaces. */
static bool take_core(const char **at, unsigned long core[2]) {
    for (int axis = 0; axis < 2; axis++) {
        *at += strspn(*at, axis ? " ," : " (");
        if (!isdigit((unsigned char)**at)) {
            return false;
        }
        char *end = NULL;
        core[axis] = strtoul(*at, &end, 10);
        *at = end;
    }
    *at += strspn(*at, " )");
    return true;
}

static bool choose_cores(printer *self, const char *at) {
    if (strcmp(at, "all") == 0 || strcmp(at, "worker") == 0) {
        memset(self->cores, true, sizeof self->cores);
        return true;
    }
    do {
        unsigned long first[2];
        if (!take_core(&at, first)) {
            return false;
        }
        unsigned long last[2] = {first[0], first[1]};
        if (*at == '-' && (at++, !take_core(&at, last))) {
            return false;
        }
        for (uint32_t core = 0; core < tw_chip_cores(self->spec); core++) {
            const uint32_t x = core % self->spec->grid_x;
            const uint32_t y = core / self->spec->grid_x;
            self->cores[core] |= x >= first[0] && x <= last[0] && y >= first[1] && y <= last[1];
        }
    } while (*at++ == ',');
    return at[-1] == '\0';
}

static tw_status configure(printer *self, const char *cores, tw_error *error) {
    if (!choose_cores(self, cores)) {
        return tw_fail(error, TW_ERROR_ARGUMENT,
                       "TT_METAL_DPRINT_CORES is \"%s\", but must be like all, 0,0, (0,0),(1,2) or (0,0)-(3,3)", cores);
    }
    const char *kinds = getenv("TT_METAL_DPRINT_RISCVS");
    for (uint32_t kind = 0; kind < TW_PROCESSORS_PER_CORE; kind++) {
        self->kinds[kind] =
            !kinds || !kinds[0] || strstr(kinds, PROCESSOR_NAMES[kind]) || (kind >= TW_UNPACK && strstr(kinds, "TR*"));
    }
    const char *prefixes = getenv("TT_METAL_DPRINT_PREPEND_DEVICE_CORE_RISC");
    self->prefixes = !prefixes || strcmp(prefixes, "0") != 0;
    const char *path = getenv("TT_METAL_DPRINT_FILE");
    self->out = path && path[0] ? fopen(path, "ae") : stdout;
    return self->out
               ? TW_OK
               : tw_fail(error, TW_ERROR_SYSTEM, "cannot open TT_METAL_DPRINT_FILE %s: %s", path, strerror(errno));
}

tw_status tw_print_listener_create(tw_chip_view *chip, tw_listener **listener, tw_error *error) {
    const char *cores = getenv("TT_METAL_DPRINT_CORES");
    *listener = NULL;
    if (!cores || !cores[0]) {
        return TW_OK;
    }
    printer *self = calloc(1, sizeof *self);
    if (!self) {
        return tw_out_of_memory(error);
    }
    self->listener = (tw_listener){.handlers[TW_EVENT_PRINT] = notify};
    self->chip = chip;
    self->spec = chip->spec;
    const tw_status status = configure(self, cores, error);
    if (status == TW_OK) {
        *listener = &self->listener;
    } else {
        free(self);
    }
    return status;
}

tw_status tw_print_listener_finish(tw_listener *listener, tw_error *error) {
    printer *self = (printer *)listener;
    if (!self) {
        return TW_OK;
    }
    for (uint32_t processor = 0; processor < TW_MAX_TENSIX_CORES * TW_PROCESSORS_PER_CORE; processor++) {
        print_stream *from = &self->streams[processor];
        if (from->pending.out) {
            write_lines(self, processor, true);
            free(tw_text_close(&from->pending));
            free(from->values.items);
        }
    }
    const bool lost = self->out == stdout ? fflush(stdout) : ferror(self->out) | fclose(self->out);
    const bool out_of_memory = self->out_of_memory;
    const bool too_much = self->written_bytes > MAX_LAUNCH_BYTES;
    free(self);
    if (out_of_memory) {
        return tw_out_of_memory(error);
    }
    if (too_much) {
        return tw_fail(error, TW_ERROR_ARGUMENT,
                       "the launch was stopped because its kernels printed more than the limit of %d MiB: look for a "
                       "loop that never ends, or name fewer cores in TT_METAL_DPRINT_CORES",
                       MAX_LAUNCH_BYTES >> 20);
    }
    return lost ? tw_fail(error, TW_ERROR_SYSTEM, "cannot write what the kernels printed: %s", strerror(errno)) : TW_OK;
}
