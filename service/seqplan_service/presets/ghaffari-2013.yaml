# Ghaffari et al. 2013: the accuracy lost between true expression and counts, in 162 scenarios.
name: Ghaffari et al. 2013
seed: 2013
replicates: 10000
data:
  model: gaussian-poisson
  samples: [60, 120, 180]
  reads:
    - latent
    - sage
    - 1K-50K
    - 250K-300K
    - 500K-550K
    - 5M-5.05M
    - 10M-10.05M
    - 15M-15.05M
    - 25M-25.05M
    - 32.5M-32.55M
    - 40M-40.05M
    - 50M-50.05M
    - 75M-75.05M
    - 100M-100.05M
  correlation: [0.4, 0.8]
  noise: [0.05, 0.1]
analysis:
  transform: none
  selection: [markers, t-test]
  features: 10
  classifier: [lda, knn, svm]
evaluation:
  test_samples: 3000
metrics: [error]
