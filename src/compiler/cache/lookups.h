/* The files that the compiler looked for, which it lists nowhere: one that appears or goes would change the build. */
#pragma once

#include "compiler/request.h"

/* Adds to `list` every place that an #include or a __has_include tries, up to the first that has a file. It reads the
 * kernel's text, its defines and the author's files of the list. False if out of memory, or if a __has_include takes
 * its name from a macro, so that no list can be complete. */
bool tw_lookups_add(const tw_request *request, tw_files *files, tw_dependencies *list);
