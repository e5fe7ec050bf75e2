"""What runs inside the containers of `compose.yaml`."""
