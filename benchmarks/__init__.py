"""Speed, memory and accuracy of seqplan beside its peers, as ratios from one run."""
