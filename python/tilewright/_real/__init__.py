"""The vendor's own ttnn on the modelled chip; see docs/real-ttnn.md.

tt-metal loads the C library as its simulator and needs nothing from here. These modules point it there, and wrap the
calls that open a device or launch a program, so that every launch has run and has been reported when its call returns.
"""
