"""The SQLite catalogue: who owns what, and how far each job has come."""
