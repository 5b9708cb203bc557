"""The model for planning without a pilot."""
