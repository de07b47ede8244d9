/* Findings as text for people and as JSON for programs. */
#include "base/text_stream.h"
#include "finding/json_text.h"
#include "tilewright/finding.h"

const char *tw_severity_name(tw_severity severity) {
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}

void tw_text_free(char *text) { free(text); }

static void print_site(FILE *out, const tw_site *site) {
    fprintf(out, "  %s %s", site->is_caller ? "    called from" : "-->", site->file);
    if (site->line) {
        fprintf(out, ":%u  %s", site->line, site->text);
    }
    fputc('\n', out);
    if (*site->label) {
        fprintf(out, "      %s\n", site->label);
    }
}

static void print_finding(FILE *out, const tw_finding *finding) {
    fprintf(out, "%s[%s]: %s\n", tw_severity_name(finding->severity), finding->rule, finding->message);
    for (uint32_t i = 0; i < finding->sites_count; i++) {
        print_site(out, &finding->sites[i]);
    }
    if (finding->cores > 1) {
        fprintf(out, "  on %u cores\n", finding->cores);
    }
    if (*finding->help) {
        fprintf(out, "  help: %s\n", finding->help);
    }
}

char *tw_finding_text(const tw_finding *finding) {
    tw_text_stream stream;
    if (!tw_text_open(&stream)) {
        return NULL;
    }
    print_finding(stream.out, finding);
    return tw_text_close(&stream);
}

char *tw_findings_text(const tw_findings *findings) {
    tw_text_stream stream;
    if (!tw_text_open(&stream)) {
        return NULL;
    }
    for (size_t i = 0; i < tw_findings_count(findings); i++) {
        fputs(i ? "\n" : "", stream.out);
        print_finding(stream.out, tw_findings_at(findings, i));
    }
    if (tw_findings_left_out(findings)) {
        fprintf(stream.out, "\n%zu more findings are left out.\n", tw_findings_left_out(findings));
    }
    return tw_text_close(&stream);
}

static json_t *sites_json(const tw_finding *finding) {
    json_t *sites = json_array();
    for (uint32_t i = 0; sites && i < finding->sites_count; i++) {
        const tw_site *site = &finding->sites[i];
        json_t *object = json_pack("{s:o, s:I, s:o, s:o, s:b}", "file", tw_json_text(site->file), "line",
                                   (json_int_t)site->line, "text", tw_json_text(site->text), "label",
                                   tw_json_text(site->label), "is_caller", site->is_caller);
        if (json_array_append_new(sites, object) != 0) {
            json_decref(sites);
            return NULL;
        }
    }
    return sites;
}

static json_t *finding_json(const tw_finding *finding) {
    return json_pack("{s:s, s:s, s:o, s:o, s:I, s:o}", "rule", finding->rule, "severity",
                     tw_severity_name(finding->severity), "message", tw_json_text(finding->message), "help",
                     tw_json_text(finding->help), "cores", (json_int_t)finding->cores, "sites", sites_json(finding));
}

char *tw_findings_json(const tw_findings *findings) {
    json_t *list = json_array();
    bool complete = list != NULL;
    for (size_t i = 0; complete && i < tw_findings_count(findings); i++) {
        complete = json_array_append_new(list, finding_json(tw_findings_at(findings, i))) == 0;
    }
    /* json_dumps can lose a key in silence when memory is short. */
    tw_text_stream stream;
    char *text = NULL;
    if (complete && tw_text_open(&stream)) {
        complete = json_dumpf(list, stream.out, JSON_INDENT(2)) == 0;
        text = tw_text_close(&stream);
    }
    json_decref(list);
    if (!complete) {
        free(text);
        return NULL;
    }
    return text;
}
