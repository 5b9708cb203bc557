"""The calls that make up `Service`, by subject."""
