"""Writing any data in another format, and saying what that format cannot hold."""
