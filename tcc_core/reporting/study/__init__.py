"""A study's answers as sentences, tables and figures. `sections.py` lists them for the page, report and command."""
