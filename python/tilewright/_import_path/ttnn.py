"""What `import ttnn` finds in the child processes of a script that runs on the stand-in."""

from tilewright._alias import replace_in_this_process

replace_in_this_process()
