name: depth against sample size
seed: 1
replicates: 50
data:
  model: gaussian-poisson
  samples: [60, 120]
  reads: [250K-300K, 25M]
analysis:
  selection: t-test
  classifier: [lda, knn, svm]
