"""Every feature beside its fastest peer. Each subject's module yields `contests(sizes, lab)`."""
