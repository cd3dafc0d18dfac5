"""The files of `rasa test`, under its names and in its shapes."""
