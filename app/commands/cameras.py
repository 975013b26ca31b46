"""`cameras`: what is plugged in, and how to make the rest work."""

from app.commands.shared.options import FolderOption, JsonOption


def cameras(project: FolderOption, as_json: JsonOption = False) -> None:
    """List the cameras, and why a kind is unavailable."""
    import dataclasses
    import json
    import textwrap

    from core.cameras.capture.discovery import Availability, discover
    from core.cameras.capture.sources import DEMOS

    devices = [
        *discover(),
        *(Availability(name, title, ready=True) for name, title in DEMOS.items()),
    ]
    if as_json:
        print(json.dumps(list(map(dataclasses.asdict, devices))))
        return
    width = max(len(device.camera) for device in devices) + 2
    for device in devices:
        state = ", ".join(filter(None, ["ready" * device.ready, device.cause]))
        print(f"{device.camera:<{width}}{device.title}: {state}")
        if device.problem:
            print(textwrap.indent(f"{device.problem} {device.remedy}", " " * (width + 2)))
    print("\nUse one with --camera NAME, or give --camera a folder of frames or a recording.")
