"""Praat's processes: one pool, which ends with its parent and outlives a killed worker."""

import os
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tcc_core.features.voice import workers
from tests.tools import spawn, until


def test_all_threads_share_one_pool():
    with ThreadPoolExecutor(4) as threads:
        found = threads.map(lambda _: set(workers.run_each(os.getpid, [()] * 20)), range(4))
    assert len(set().union(*found)) <= workers.count()


def test_a_killed_worker_gives_a_plain_message_and_the_next_try_works():
    with pytest.raises(workers.WorkerKilledError, match="try again"):
        list(workers.run_each(os._exit, [(1,)]))
    assert list(workers.run_each(abs, [(-1,), (-2,)])) == [1, 2]


def test_workers_end_with_a_parent_that_is_killed():
    script = "from tcc_core.features.voice.workers import *; print(*run_each(os.getpid, [()]), flush=True); input()"
    with spawn("-c", script, stdin=-1) as parent:
        worker_pid = int(parent.stdout.readline())
        children = psutil.Process(parent.pid).children()
        parent.kill()
        assert worker_pid in [child.pid for child in children]

        def is_alive(child):
            return child.is_running() and child.status() != psutil.STATUS_ZOMBIE

        until(lambda: not any(map(is_alive, children)), 20)
