"""Programs: their descriptors and arguments, and launching one."""
