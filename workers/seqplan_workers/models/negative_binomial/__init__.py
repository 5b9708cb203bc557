"""The negative-binomial benchmark, and the sampler that it shares with `transcriptome`."""
