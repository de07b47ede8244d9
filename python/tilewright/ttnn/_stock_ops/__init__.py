"""The stock ops. Exact moves run; arithmetic only as a reference on request. Neither has a time."""
