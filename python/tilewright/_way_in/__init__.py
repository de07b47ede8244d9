"""Which ttnn a script gets: the stand-in or the real one."""
