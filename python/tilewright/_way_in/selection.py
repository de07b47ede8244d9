"""What `import ttnn` gives, in this process and in those that it starts."""

from __future__ import annotations

import os
import sys

from tilewright._choices import CHOICES, IMPORT_PATH, chosen, variable


def select_in_this_process() -> None:
    if chosen("ttnn") == "real":
        from tilewright._real.importer import attach_on_import

        attach_on_import()
    else:
        from tilewright._way_in.alias import alias_stand_in

        alias_stand_in()


def select_ttnn() -> None:
    os.environ.update({variable(setting): chosen(setting) for setting in CHOICES})
    select_in_this_process()
    # pytest-xdist and multiprocessing hand their children sys.path, whose first entry is the script's.
    if IMPORT_PATH not in sys.path:
        sys.path.insert(1, IMPORT_PATH)
    others = [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path and path != IMPORT_PATH]
    os.environ["PYTHONPATH"] = os.pathsep.join([IMPORT_PATH, *others])
