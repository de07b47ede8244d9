#include "check/rules/rules.h"

#include <string.h>

#include "base/error.h"
#include "check/checker.h"

#define SEPARATORS ", \t"

const char *tw_rule_name(tw_rule rule) {
#define NAME(name, text, ...) text,
    static const char *const names[] = {TW_RULES(NAME)};
#undef NAME
    return names[rule];
}

uint32_t tw_rules_that_need_more(uint32_t known, bool in_full) {
#define NEEDS(name, text, needs, more) {needs, (needs) | (more)},
    static const uint32_t needed[][2] = {TW_RULES(NEEDS)};
#undef NEEDS
    uint32_t rules = 0;
    for (uint32_t rule = 0; rule < TW_RULE_COUNT; rule++) {
        const uint32_t order = rule == TW_RULE_DEADLOCK ? 0 : TW_KNOWS_ORDER;
        rules |= (uint32_t)(((needed[rule][in_full] | order) & ~known) != 0) << rule;
    }
    return rules;
}

/* Adds the bits of the rules that `text` lists, and returns the first word that is not one. */
static const char *read_rules(const char *text, uint32_t *rules) {
    for (;;) {
        text += strspn(text, SEPARATORS);
        const size_t length = strcspn(text, SEPARATORS ")");
        uint32_t rule = 0;
        while (rule < TW_RULE_COUNT &&
               (strlen(tw_rule_name(rule)) != length || strncmp(tw_rule_name(rule), text, length) != 0)) {
            rule++;
        }
        if (rule == TW_RULE_COUNT) {
            return text;
        }
        *rules |= 1U << rule;
        text += length;
    }
}

tw_status tw_parse_rules(const char *names, uint32_t *rules, tw_error *error) {
    uint32_t found = 0;
    const char *rest = read_rules(names, &found);
    if (*rest) {
#define LISTED(name, text, ...) " " text
        return tw_fail(error, TW_ERROR_ARGUMENT, "there is no rule '%.*s'; the rules are:" TW_RULES(LISTED),
                       (int)strcspn(rest, SEPARATORS), rest);
#undef LISTED
    }
    *rules = found;
    return TW_OK;
}

uint32_t tw_rules_allowed_by(const char *line) {
    static const char opening[] = "tilewright: allow(";
    const char *comment = strstr(line, opening);
    uint32_t rules = 0;
    if (comment) {
        read_rules(comment + strlen(opening), &rules);
    }
    return rules;
}
