# A first study: how error falls with samples and reads, for three classifiers. Under a minute.
name: Quickstart
seed: 1
replicates: 100
data:
  model: gaussian-poisson
  samples: [60, 120, 180]
  reads: [latent, 50K, 500K, 25M]
analysis:
  selection: [markers, t-test]
  features: 10
  classifier: [lda, knn, svm]
evaluation:
  test_samples: 3000
metrics: [error]
