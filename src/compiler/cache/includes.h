/* Which files a build depends on: those that it read, and those that it would have read had they existed. */
#pragma once

#include "compiler/toolchain.h"

/* Reads the rules that the compiler wrote. False if out of memory, or if a file that it names cannot be read. */
bool tw_includes_list(const tw_request *request, const tw_build_files *build, tw_files *files, tw_dependencies *list);
