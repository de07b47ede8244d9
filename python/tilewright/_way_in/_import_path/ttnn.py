"""What `import ttnn` finds in the child processes of a script. It puts the selected ttnn in its own place."""

import importlib
import sys

from tilewright._way_in.selection import select_in_this_process

del sys.modules["ttnn"]
select_in_this_process()
importlib.import_module("ttnn")
