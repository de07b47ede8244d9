"""What `tune` does for each point of a sweep."""
