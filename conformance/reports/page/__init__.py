"""The parts of the HTML report: its template, style, script and data."""
