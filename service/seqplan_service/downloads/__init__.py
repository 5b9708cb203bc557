"""What users download from a job: made in helper processes, and kept until the job changes."""
