"""A job as its page shows it, ready to draw."""
