"""A fork waits until no other thread uses a device. The child would otherwise get half a launch, and a held lock."""

from __future__ import annotations

import os
import threading
import weakref

_locks: weakref.WeakSet[threading.RLock] = weakref.WeakSet()
_list_lock = threading.RLock()
_held: list[threading.RLock] = []


def lock_that_forks_wait_for() -> threading.RLock:
    lock = threading.RLock()
    with _list_lock:
        _locks.add(lock)
    return lock


def _hold(lock: threading.RLock) -> None:
    lock.acquire()
    _held.append(lock)


def _hold_all() -> None:
    _hold(_list_lock)
    for lock in list(_locks):
        _hold(lock)


def _release_all() -> None:
    held = _held[::-1]
    _held.clear()
    for lock in held:
        lock.release()


os.register_at_fork(before=_hold_all, after_in_parent=_release_all, after_in_child=_release_all)
