"""JSON, YAML and TOML, with errors that name the line."""
