"""Tables computed from a job's stored replicates."""
