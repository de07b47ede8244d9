/* A transfer from its command until its last acknowledgement. Only the NoC sees this. */
#pragma once

#include "noc/noc.h"

typedef struct {
    tw_noc_command command;
    uint32_t source_address;       /* where the bytes really come from, which a misalignment moves */
    uint32_t unlanded, unanswered; /* packets */
    uint32_t old_word;             /* that an atomic returns */
    bool is_device;                /* the remote end is one of tw_noc_devices */
    tw_tree tree;
    tw_endpoint only_remote;
} tw_active_transfer;

/* Cuts a checked transfer into packets and sends them. It is freed when the last has been answered. */
void tw_send_transfer(tw_noc *noc, tw_active_transfer *active);
