"""Starting the system: keys, database set-up and the launcher behind `hive up`."""
