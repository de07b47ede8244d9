#include "report/profile/position.h"

#include <string.h>

#include "base/numbers.h"

tw_position tw_position_of(const tw_recording *recording, uint32_t processor) {
    const char *kernel = recording->processors[processor].kernel;
    return (tw_position){.core = tw_logical_core(recording->chip, processor / TW_PROCESSORS_PER_CORE),
                         .processor = tw_processor_name(processor % TW_PROCESSORS_PER_CORE),
                         .kernel = kernel ? kernel : "",
                         .file = "",
                         .text = ""};
}

tw_position tw_position_at(const tw_recording *recording, uint32_t processor, uint32_t pc, const uint32_t *callers,
                           uint32_t depth) {
    tw_position position = tw_position_of(recording, processor);
    tw_source_lines *lines = recording->processors[processor].lines;
    if (!lines) {
        return position;
    }
    tw_source_place place = tw_source_lines_author(lines, pc);
    for (uint32_t i = tw_min(depth, TW_MAX_CALL_DEPTH); i > 0 && (place.is_api || !place.line); i--) {
        place = tw_source_lines_author(lines, callers[i - 1]);
    }
    if (place.line && !place.is_api) {
        const char *text = tw_source_lines_text(lines, place.file, place.line);
        position.file = place.file;
        position.line = place.line;
        position.text = text ? text + strspn(text, " \t") : "";
    }
    return position;
}
