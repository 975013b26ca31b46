"""The `fusionsight` command, and `python -m fusionsight`."""

import sys

from fusionsight._layout import source_folder


def main() -> None:
    sys.path.insert(0, str(source_folder()))
    from app.cli import main

    main()


if __name__ == "__main__":
    main()
