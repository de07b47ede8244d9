// CBs that span cores are not modelled.
#pragma once

#include "tw_device/call.h"

namespace experimental {

TW_REFUSED_FUNCTION(remote_cb_wait_front)
TW_REFUSED_FUNCTION(remote_cb_pop_front)
TW_REFUSED_FUNCTION(remote_cb_reserve_back)
TW_REFUSED_FUNCTION(remote_cb_push_back_and_write_pages)
TW_REFUSED_FUNCTION(remote_cb_sender_barrier)
TW_REFUSED_FUNCTION(resize_remote_sender_cb_interface)
TW_REFUSED_FUNCTION(resize_remote_receiver_cb_interface)
TW_REFUSED_FUNCTION(align_local_cbs_to_remote_cb)
TW_REFUSED_FUNCTION(update_remote_cb_config_in_l1)

}  // namespace experimental
