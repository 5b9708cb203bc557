# Planning without a pilot: samples against reads for a weak, a middling and a strong signal.
name: Planning without a pilot
seed: 1
replicates: 25
data:
  model: transcriptome
  samples: [12, 24, 48, 96, 192]
  reads: [1M, 3M, 10M, 30M]
  # A case supplies whichever of these you leave out. Give what you can guess:
  #                  weak  middling  strong
  #   markers          10        20      40
  #   fold_change     1.7         2     2.5
  #   marker_cpm        1         2       4
  #   biological_cv   0.6       0.5     0.4
  case: [weak, middling, strong]
  library_cv: 0.3
analysis:
  transform: log-cpm
  selection: [expressed, moderated-t]
  features: [50, 10]
  classifier: ridge
evaluation:
  test_samples: 300
metrics: [balanced_error, auc, sensitivity, specificity]
