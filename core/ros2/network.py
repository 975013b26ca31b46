"""How far ROS 2's environment variables let DDS reach, as rcl and rmw_cyclonedds read them."""

import os
from collections.abc import Mapping
from xml.sax.saxutils import quoteattr

from core.system.errors import UserError

LAST_DOMAIN = 232  # the ports of any higher one would not fit 16 bits

# One frame overflows Cyclone's usual buffer; the system's own limit still holds. On closing, each
# topic lingers until its last messages are acknowledged, which a killed subscriber never does.
_TUNING = (
    '<Internal><SocketReceiveBufferSize max="16MiB"/>'
    "<WriterLingerDuration>200ms</WriterLingerDuration></Internal>"
)
_LOOPBACK = '<Interfaces><NetworkInterface address="127.0.0.1"/></Interfaces>'
_NO_MULTICAST = "<AllowMulticast>false</AllowMulticast>"
# Known ports, at which a node without multicast can find us, and we as many as this of them.
_KNOWN_PORTS = (
    "<ParticipantIndex>auto</ParticipantIndex><MaxAutoParticipantIndex>99</MaxAutoParticipantIndex>"
)


def domain_id(environment: Mapping[str, str]) -> int:
    text = environment.get("ROS_DOMAIN_ID", "").strip() or "0"
    if not (text.isdecimal() and len(text) < 9 and int(text) <= LAST_DOMAIN):
        raise UserError(f"ROS_DOMAIN_ID must be a number from 0 to {LAST_DOMAIN}, not {text!r}.")
    return int(text)


def cyclone_config(environment: Mapping[str, str]) -> str:
    """The user's own CYCLONEDDS_URI comes last, and so has the last word."""
    general, discovery = _reach(environment)
    sections = f"<General>{general}</General><Discovery>{discovery}</Discovery>{_TUNING}"
    users = environment.get("CYCLONEDDS_URI", "")
    return f"<CycloneDDS><Domain>{sections}</Domain></CycloneDDS>,{users}"


def _reach(environment: Mapping[str, str]) -> tuple[str, str]:
    localhost_only = environment.get("ROS_LOCALHOST_ONLY", "").strip()
    if localhost_only == "1":
        return _LOOPBACK + _NO_MULTICAST, _KNOWN_PORTS + _peers(["127.0.0.1"])
    if localhost_only not in ("", "0"):  # ROS 2 would take "true" for no, and use the network
        raise UserError(f"ROS_LOCALHOST_ONLY must be 1 or 0, not {localhost_only!r}.")
    static = environment.get("ROS_STATIC_PEERS", "").replace(";", " ").split()
    match environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE", ""):
        case "" | "SUBNET":
            return "", _KNOWN_PORTS + _peers(static)
        case "SYSTEM_DEFAULT":
            return "", ""
        case "OFF":
            alone = f"<ParticipantIndex>none</ParticipantIndex><Tag>alone_{os.getpid()}</Tag>"
            return _LOOPBACK + _NO_MULTICAST, alone
        case _:  # LOCALHOST, and whatever is not understood
            return _NO_MULTICAST, _KNOWN_PORTS + _peers(["localhost", *static])


def _peers(addresses: list[str]) -> str:
    peers = "".join(f"<Peer address={quoteattr(each)}/>" for each in addresses)
    return peers and f"<Peers>{peers}</Peers>"
