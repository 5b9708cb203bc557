"""The model of Ghaffari et al. 2013: Gaussian log expression, sequenced by Poisson draws."""
