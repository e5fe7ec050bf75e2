"""Running a service: its actions, its resources and its link to the gateway."""
