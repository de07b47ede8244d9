/* Says why a build failed, and whose fault that is. */
#pragma once

#include "compiler/elf_image.h"
#include "compiler/processes.h"
#include "compiler/request.h"
#include "debuginfo/source_lines.h"

/* For a run of the compiler that did not succeed. */
tw_status tw_diagnose_failure(const tw_request *request, tw_processor_kind thread, const tw_process *process,
                              tw_error *error);
/* TW_OK unless the binary uses what is not modelled, or what the vendor's compiler would have refused. */
tw_status tw_diagnose_binary(const char *kernel, const tw_elf_image *elf, tw_source_lines *lines, tw_error *error);
