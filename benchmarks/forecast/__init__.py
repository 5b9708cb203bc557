"""The forecast against real learning curves: fitting its constants, and testing it."""
