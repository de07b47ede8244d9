#include "report/print/format.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"

enum { MAX_WIDTH = 255, MAX_PRECISION = 100, NUMBER_BYTES = DBL_MAX_10_EXP + MAX_PRECISION + 8 };

static void repeat(FILE *out, char letter, size_t count) {
    while (count-- > 0) {
        fputc(letter, out);
    }
}

/* `prefix` is a number's sign and base, or NULL for text. */
static void write_padded(FILE *out, const char *prefix, const char *body, const tw_print_style *style) {
    const size_t length = (prefix ? strlen(prefix) : 0) + strlen(body);
    const size_t spare = tw_max64(tw_min(style->width, MAX_WIDTH), length) - length;
    if (prefix && style->pads_with_zeros && !style->align) {
        fputs(prefix, out);
        repeat(out, '0', spare);
        fputs(body, out);
        return;
    }
    const bool to_the_right = style->align ? style->align == '>' : prefix != NULL;
    const size_t before = style->align == '^' ? spare / 2 : to_the_right ? spare : 0;
    const char fill = (char)(style->fill ? style->fill : ' ');
    repeat(out, fill, before);
    fprintf(out, "%s%s", prefix ? prefix : "", body);
    repeat(out, fill, spare - before);
}

static const char *sign_of(bool negative, const tw_print_style *style) {
    return negative ? "-" : style->sign == '+' ? "+" : style->sign == ' ' ? " " : "";
}

static void write_integer(FILE *out, uint64_t bits, bool is_signed, const tw_print_style *style) {
    const bool negative = is_signed && (int64_t)bits < 0;
    const int type = tolower(style->type);
    const unsigned base = type == 'x' ? 16 : type == 'o' ? 8 : type == 'b' ? 2 : 10;
    const char *digits = style->type == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    char body[65] = "";
    char *first = &body[sizeof body - 1];
    for (uint64_t rest = negative ? -bits : bits; rest || !*first; rest /= base) {
        *--first = digits[rest % base];
    }
    const char marker[] = {'0', (char)(base == 8 ? '\0' : style->type), '\0'};
    char prefix[4];
    snprintf(prefix, sizeof prefix, "%s%s", sign_of(negative, style), style->alternate && base != 10 ? marker : "");
    write_padded(out, prefix, first, style);
}

/* The fewest digits that read back as the same number, in plain notation while that is short. */
static void write_shortest(char body[NUMBER_BYTES], double size, bool is_single) {
    int digits = 1;
    for (; digits < DBL_DECIMAL_DIG; digits++) {
        snprintf(body, NUMBER_BYTES, "%.*g", digits, size);
        if ((is_single ? strtof(body, NULL) : strtod(body, NULL)) == size) {
            break;
        }
    }
    const int whole_digits = size >= 1 && size < 1e16 ? (int)log10(size) + 1 : 0;
    snprintf(body, NUMBER_BYTES, "%.*g", digits > whole_digits ? digits : whole_digits, size);
}

static void write_real(FILE *out, double value, bool is_single, const tw_print_style *style) {
    const int precision = style->has_precision ? (int)tw_min(style->precision, MAX_PRECISION) : 6;
    const int type = tolower(style->type);
    char body[NUMBER_BYTES];
    if (!type && !style->has_precision) {
        write_shortest(body, fabs(value), is_single);
    } else {
        snprintf(body, sizeof body, type == 'f' ? "%.*f" : type == 'e' ? "%.*e" : "%.*g", precision, fabs(value));
    }
    for (char *letter = body; *letter && isupper(style->type); letter++) {
        *letter = (char)toupper(*letter);
    }
    write_padded(out, sign_of(signbit(value), style), body, style);
}

void tw_print_value(FILE *out, const tw_code_info *code, const tw_printed *value, const tw_print_style *style) {
    const union {
        uint64_t bits;
        double wide;
        float single;
    } as = {value->bits};
    const bool as_number = style->type && strchr("bBdoxX", style->type);
    if (value->kind == TW_PRINT_SEPARATOR) {
        fputc((char)as.bits, out);
    } else if (value->kind == TW_PRINT_LITERAL) {
        const char *text = code->queries->string_at(code, (uint32_t)as.bits);
        write_padded(out, NULL, text ? text : "", style);
    } else if (value->kind == TW_PRINT_FLOAT || value->kind == TW_PRINT_DOUBLE) {
        write_real(out, value->kind == TW_PRINT_FLOAT ? as.single : as.wide, value->kind == TW_PRINT_FLOAT, style);
    } else if (style->type == 'c' || (value->kind == TW_PRINT_CHARACTER && !as_number)) {
        write_padded(out, NULL, (char[]){(char)as.bits, '\0'}, style);
    } else if (value->kind == TW_PRINT_BOOLEAN && !as_number) {
        write_padded(out, NULL, as.bits ? "true" : "false", style);
    } else {
        write_integer(out, as.bits, value->kind == TW_PRINT_SIGNED, style);
    }
}

static bool take(const char **at, const char *letters) { return **at && strchr(letters, **at) && ++*at; }

static uint32_t take_number(const char **at) {
    char *end = (char *)*at;
    const uint32_t number = isdigit((unsigned char)**at) ? (uint32_t)strtoul(*at, &end, 10) : 0;
    *at = end;
    return number;
}

/* [[fill]align][sign][#][0][width][.precision][type] */
static void take_style(const char **at, tw_print_style *style) {
    if (**at && **at != '}' && (*at)[1] && strchr("<>^", (*at)[1])) {
        style->fill = *(*at)++;
    }
    style->align = (char)(take(at, "<>^") ? (*at)[-1] : '\0');
    style->sign = (char)(take(at, "+- ") ? (*at)[-1] : '\0');
    style->alternate = take(at, "#");
    style->pads_with_zeros = take(at, "0");
    style->width = take_number(at);
    style->has_precision = take(at, ".");
    style->precision = take_number(at);
    style->type = (char)(take(at, "bBcdoxXeEfFgGs") ? (*at)[-1] : '\0');
}

/* `at` is just past a "{". Returns what follows the placeholder, or NULL if nothing was written. */
static const char *write_placeholder(FILE *out, const tw_code_info *code, const char *at, uint32_t *next_argument,
                                     const tw_printed *values, size_t count) {
    const uint32_t argument = isdigit((unsigned char)*at) ? take_number(&at) : (*next_argument)++;
    tw_print_style style = {0};
    if (take(&at, ":")) {
        take_style(&at, &style);
    }
    if (!take(&at, "}") || count == 0 || argument > values[count - 1].argument) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        if (values[i].argument == argument) {
            tw_print_value(out, code, &values[i], &style);
        }
    }
    return at;
}

void tw_print_formatted(FILE *out, const tw_code_info *code, const char *format, const tw_printed *values,
                        size_t count) {
    uint32_t next_argument = 0;
    while (*format) {
        const bool doubled = (format[0] == '{' || format[0] == '}') && format[1] == format[0];
        const char *after = format[0] == '{' && !doubled
                                ? write_placeholder(out, code, format + 1, &next_argument, values, count)
                                : NULL;
        if (!after) {
            fputc(*format, out);
        }
        format = after ? after : format + 1 + doubled;
    }
}
