"""`make bench`: measures a scratch install, and its peers in the same run."""
