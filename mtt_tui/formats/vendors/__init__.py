"""Exports of other vendors, and the layouts of public data sets. They are read, and never written."""
