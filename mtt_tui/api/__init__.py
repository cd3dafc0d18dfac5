"""What `import mtt_tui` offers to a program. The package root lists its names."""
