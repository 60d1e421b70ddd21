"""The one lock on what a process's threads share: its databases, stores and arrays.

With several, the collector could close a database under one of them, and so take another out of
order. For the same reason it is re-entrant.
"""

import os
import threading

mutex = threading.RLock()
os.register_at_fork(
    before=mutex.acquire, after_in_parent=mutex.release, after_in_child=mutex.release
)
