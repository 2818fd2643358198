"""The inputs behind a change: charts, revisions, values and encrypted files."""
