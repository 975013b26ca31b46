"""A module per kind of hardware. Each runs in a child process only, and offers

make_driver(address, settings) -> Camera    not yet open; `address` is what follows "kind:"
find() -> list[Device]                      what is plugged in; may raise `Unavailable`

An open driver may have a `nearest_m`, within which its sensor sees nothing.
"""

RESET_FIRST = "FUSIONSIGHT_RESET_CAMERA"  # in the environment of a second try
