"""The queue of notes that apps and agents propose for everyone."""
