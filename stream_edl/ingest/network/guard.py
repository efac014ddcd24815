"""Keeps links that strangers wrote away from private addresses.

The check is made where the socket is, on the very address that it will connect to. So it covers
every redirect, every spelling of an address, and a name that resolves differently the second time.
"""

import errno
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")


def is_public(host: str) -> bool:
    address = ip_address(host)
    if isinstance(address, IPv6Address):
        # These forms carry an IPv4 address, and that is where they lead.
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if isinstance(address, IPv6Address) and address not in _GLOBAL_UNICAST:
        return False
    return address.is_global and not address.is_multicast


def public_socket(address_info: tuple[Any, ...]) -> socket.socket:
    """A socket for one result of `getaddrinfo`, if its address is public."""
    family, kind, protocol, _, (host, *_) = address_info
    try:
        allowed = is_public(host)
    except ValueError:
        allowed = False
    if not allowed:
        raise PermissionError(errno.EACCES, f"{host} is not a public address: see --allow-private")
    return socket.socket(family, kind, protocol)
