"""The app as `tcc app` starts it, with any use of the network beyond loopback refused and written down."""

import os
import runpy
import sys
from pathlib import Path

import psutil

OWN = {each.address for interface in psutil.net_if_addrs().values() for each in interface}


def watch(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.bind"):
        host = arguments[1][0] if isinstance(arguments[1], tuple) else None
    else:
        host = arguments[0] if event in ("socket.getaddrinfo", "socket.gethostbyname") else None
    if host not in (None, "127.0.0.1", "::1", "localhost"):
        # WebRTC tries each address that the browser offers, and those are this machine's own.
        if event != "socket.sendto" or host not in OWN:
            with open(Path(os.environ["TCC_HOME"]).parent / "outside.log", "a") as log:
                print(event, host, file=log)
        raise OSError("The tests stay on loopback.")


if __name__ == "__main__":
    sys.addaudithook(watch)
    if "PYTEST_CURRENT_TEST" in os.environ:  # benchmarks and screenshots start this server too
        from tcc_core.features.voice import measuring

        measuring.QUALITY_SAMPLE_S = 2  # the slowest measures, which tests/features checks in full
    runpy.run_module("tcc_ui", run_name="__main__")
