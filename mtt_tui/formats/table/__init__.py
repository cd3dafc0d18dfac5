"""Truth tables, as delimited text or a workbook, and the list of known failures."""
