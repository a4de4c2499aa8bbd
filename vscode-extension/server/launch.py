"""Runs the bundled server. Start it with `python -I -S`, so that no other package can be imported."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parent.parent / "dist" / "python"))
    from pirls.cli.main import main

    sys.exit(main(["serve"]))
