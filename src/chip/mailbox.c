#include "chip/mailbox.h"

static bool finish(tw_processor *p, tw_handover_kind kind, tw_processor_kind peer, tw_wait_kind ended_wait) {
    tw_processor *other = p->core->processors[peer];
    p->state.cycle += TW_COST_MAILBOX;
    if (tw_waits_for(other, ended_wait, p->state.kind)) {
        tw_wake(other, p->state.cycle, tw_cause_of(p));
    }
    TW_EMIT(p->hart.sim, HANDOVER, &p->state, p->state.cycle, .handover = {kind, peer});
    return true;
}

bool tw_mailbox_write(tw_processor *p, tw_processor_kind receiver, uint32_t word) {
    tw_mailbox *mailbox = &p->core->mailboxes[p->state.kind][receiver];
    if (mailbox->written - mailbox->read == TW_MAILBOX_DEPTH) {
        return tw_block_on(p, (tw_wait){.kind = TW_WAITS_FOR_MAIL_ROOM, .object = receiver});
    }
    p->core->has_mail = true;
    mailbox->words[mailbox->written++ % TW_MAILBOX_DEPTH] = word;
    return finish(p, TW_MAIL_SENT, receiver, TW_WAITS_FOR_MAIL);
}

bool tw_mailbox_read(tw_processor *p, tw_processor_kind sender, uint32_t *word) {
    tw_mailbox *mailbox = &p->core->mailboxes[sender][p->state.kind];
    if (mailbox->written == mailbox->read) {
        return tw_block_on(p, (tw_wait){.kind = TW_WAITS_FOR_MAIL, .object = sender});
    }
    *word = mailbox->words[mailbox->read++ % TW_MAILBOX_DEPTH];
    return finish(p, TW_MAIL_RECEIVED, sender, TW_WAITS_FOR_MAIL_ROOM);
}
