// The object API's semaphore.
#pragma once

#include "api/dataflow/noc.h"

enum class SemScope : uint8_t { LOCAL_NONATOMIC, DM_LOCAL_CACHED, EXTERNAL, COMPUTE_ATOMIC };

struct SemaphoreBindingToken {
    uint32_t id;
    SemScope scope;
};

template <ProgrammableCoreType type = ProgrammableCoreType::TENSIX>
class Semaphore {
public:
    TW_INLINE explicit Semaphore(uint32_t id) : address_(get_semaphore<type>(id)) {}
    TW_INLINE explicit Semaphore(SemaphoreBindingToken token) : Semaphore(token.id) {
        TW_REFUSE_IF(token.scope != SemScope::LOCAL_NONATOMIC, "a semaphore with a scope other than LOCAL_NONATOMIC");
    }

    TW_INLINE void set(uint32_t value) const { *word() = value; }
    TW_INLINE void wait(uint32_t value) const { noc_semaphore_wait(word(), value); }
    TW_INLINE void wait_min(uint32_t value) const { noc_semaphore_wait_min(word(), value); }

    TW_INLINE uint32_t value() const {
        invalidate_l1_cache();
        return *word();
    }

    // Neither this nor `down` is atomic.
    TW_INLINE void up(uint32_t amount) const { set(*word() + amount); }

    TW_INLINE void down(uint32_t amount) const {
        wait_min(amount);
        set(*word() - amount);
    }

    TW_INLINE void up(const Noc& noc, uint32_t x, uint32_t y, uint32_t amount,
                      uint8_t channel = NOC_UNICAST_WRITE_VC) const {
        noc_semaphore_inc(get_noc_addr(x, y, address_), amount, noc.get_noc_id(), channel);
    }

    TW_INLINE void inc_multicast(const Noc& noc, uint32_t x_start, uint32_t y_start, uint32_t x_end, uint32_t y_end,
                                 uint32_t amount, uint32_t num_dests) const {
        noc_semaphore_inc_multicast(get_noc_multicast_addr(x_start, y_start, x_end, y_end, address_), amount, num_dests,
                                    noc.get_noc_id());
    }

    // The relays copy this semaphore's value to `target` on other cores.
    TW_INLINE void relay_unicast(const Noc& noc, const Semaphore& target, uint32_t x, uint32_t y) const {
        noc_semaphore_set_remote(address_, get_noc_addr(x, y, target.address_), noc.get_noc_id());
    }

    template <NocOptions options = NocOptions::DEFAULT>
    TW_INLINE void relay_multicast(const Noc& noc, const Semaphore& target, uint32_t x_start, uint32_t y_start,
                                   uint32_t x_end, uint32_t y_end, uint32_t num_dests, bool linked = false) const {
        const bool loopback = has_flag(options, NocOptions::MCAST_INCL_SRC);
        tw_device::send_semaphore(
            address_, get_noc_multicast_addr(x_start, y_start, x_end, y_end, target.address_),
            tw_device::multicast_flags(noc.get_noc_id(), NOC_MULTICAST_WRITE_VC, linked, loopback), num_dests);
    }

    template <NocOptions options = NocOptions::DEFAULT>
    TW_INLINE void set_multicast(const Noc& noc, uint32_t x_start, uint32_t y_start, uint32_t x_end, uint32_t y_end,
                                 uint32_t num_dests, bool linked = false) const {
        relay_multicast<options>(noc, *this, x_start, y_start, x_end, y_end, num_dests, linked);
    }

private:
    TW_INLINE volatile uint32_t* word() const { return reinterpret_cast<volatile uint32_t*>(address_); }

    uint32_t address_;
    TW_KEEP_IN_REGISTERS;
};
