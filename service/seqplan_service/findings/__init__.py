"""What a job means: typed facts, read once from its tables."""
