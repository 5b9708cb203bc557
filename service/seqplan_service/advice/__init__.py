"""Which study to run: the cheapest design that meets a target, or the best within a budget."""
