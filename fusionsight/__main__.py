"""The `fusionsight` command, and `python -m fusionsight`."""

import sys
from pathlib import Path


def main() -> None:
    # A wheel keeps app, core, training and resources in _source, away from users' own modules of
    # those names. A checkout keeps them beside this package. Either way, ours must come first.
    package = Path(__file__).resolve().parent
    source = package / "_source"
    sys.path.insert(0, str(source if source.is_dir() else package.parent))
    from app.cli import main

    main()


if __name__ == "__main__":
    main()
