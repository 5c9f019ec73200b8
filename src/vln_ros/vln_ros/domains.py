"""Which ROS domain a graph runs in, and how far discovery reaches.

ROS_DOMAIN_ID is the flight domain, because that is where a lab starts its aircraft's wrapper.
Whatever is simulated runs in another, so that no aircraft can hear it.
"""

import os

from vln_core.errors import InputError

SIMULATION = range(215, 233)  # valid ones that labs seldom use; their ports are above Linux's own


def users_domain() -> int:
    text = os.environ.get("ROS_DOMAIN_ID") or "0"
    if not (text.isdecimal() and int(text) <= SIMULATION[-1]):
        raise InputError(f"ROS_DOMAIN_ID must be a number from 0 to {SIMULATION[-1]}, not '{text}'")
    return int(text)


def flight_domain() -> int:
    if (domain := users_domain()) in SIMULATION:
        raise InputError(
            f"ROS_DOMAIN_ID={domain} is kept for simulation; "
            f"start the aircraft's wrapper, and this, in one below {SIMULATION[0]}"
        )
    return domain


def simulation_domain() -> int:
    domain = users_domain()
    return domain if domain in SIMULATION else SIMULATION[domain % len(SIMULATION)]


def discovery(network: str = "loopback") -> dict[str, str]:
    local = network == "loopback"
    if os.environ.get("ROS_DISTRO") == "humble":
        return {"ROS_LOCALHOST_ONLY": str(int(local))}
    return {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST" if local else "SUBNET"}
