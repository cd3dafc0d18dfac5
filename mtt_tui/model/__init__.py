"""The data that every layer shares: frozen, slotted, and free of I/O."""
