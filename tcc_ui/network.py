"""Where Streamlit and WebRTC would use the network, and how they are kept from it."""

import functools
import os

from streamlit import net_util

NO_STUN: dict[str, list[object]] = {"iceServers": []}
"""An empty dictionary would bring back streamlit-webrtc's default, Google's server."""


def stop_address_lookups() -> None:
    """A request from a foreign page makes Streamlit ask a web service for this machine's public address."""
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]


@functools.cache
def offer_loopback() -> None:
    """aiortc leaves out loopback, and so cannot record on a machine without a network.

    Some browsers never use loopback, so the machine's other addresses stay unless TCC_LOOPBACK_ONLY is set.
    """
    from aioice import ice

    usual = ice.get_host_addresses

    def addresses(use_ipv4: bool, use_ipv6: bool) -> list[str]:
        others = [] if os.environ.get("TCC_LOOPBACK_ONLY") else usual(use_ipv4, use_ipv6)
        return list(dict.fromkeys([*others, "127.0.0.1"]))

    ice.get_host_addresses = addresses
