"""Sample sheets, and how their rows are matched to the samples."""
