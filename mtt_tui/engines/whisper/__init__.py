"""Speech recognition on this machine, with Whisper."""
