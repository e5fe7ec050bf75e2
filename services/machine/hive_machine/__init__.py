"""What runs on one computer. It holds no database, broker or shared-env access."""
