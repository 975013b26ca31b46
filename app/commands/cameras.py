"""`cameras`: what is plugged in, and how to make the rest work."""

import typer

from app.commands.shared.options import JsonOption, ProjectOption


def register(cli: typer.Typer) -> None:
    cli.command()(cameras)


def cameras(project: ProjectOption, as_json: JsonOption = False) -> None:
    """List the cameras, and why a kind is unavailable."""
    import dataclasses
    import json
    import textwrap

    from core.cameras.discovery import Finding, survey
    from core.cameras.sources import DEMOS

    findings = [*survey(), *(Finding(name, title, ready=True) for name, title in DEMOS.items())]
    if as_json:
        print(json.dumps(list(map(dataclasses.asdict, findings))))
        return
    width = max(len(finding.camera) for finding in findings) + 2
    for finding in findings:
        state = ", ".join(filter(None, ["ready" * finding.ready, finding.cause]))
        print(f"{finding.camera:<{width}}{finding.title}: {state}")
        if finding.problem:
            print(textwrap.indent(f"{finding.problem} {finding.remedy}", " " * (width + 2)))
    print("\nUse one with --camera NAME, or give --camera a folder of frames, a .bag or a .db3.")
