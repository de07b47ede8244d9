/* The mailboxes between a core's processors. Each function gives false if its processor blocks. */
#pragma once

#include "chip/chip.h"

bool tw_mailbox_write(tw_processor *p, tw_processor_kind receiver, uint32_t word);
bool tw_mailbox_read(tw_processor *p, tw_processor_kind sender, uint32_t *word);
