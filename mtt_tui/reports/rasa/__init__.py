"""The files of `rasa test`, under its names and in its shapes."""

from mtt_tui.reports.rasa.files import RasaFileOptions, write_rasa_files

__all__ = ["RasaFileOptions", "write_rasa_files"]
