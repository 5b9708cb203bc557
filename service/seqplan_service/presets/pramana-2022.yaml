# Pramana 2022: four classifiers on negative-binomial counts, in 108 scenarios
name: Pramana 2022
seed: 2022
replicates: 10
data:
  model: negative-binomial
  samples: [20, 40, 60, 80]
  genes: [50, 100, 500]
  dispersion: [0.01, 0.1, 1]
  de_fraction: [0.01, 0.05, 0.5]
analysis:
  transform: rlog
  selection: none
  # These settings copy the paper's R packages. Each classifier's own defaults are stronger.
  # With 20 samples, as in R, CART never splits and Platt's fit can turn the SVM's answers round.
  classifier:
    - {name: logistic, penalty: 0}
    - {name: svm, gamma_rule: sigest, calibration: platt, search: caret}
    - {name: cart, min_split: 20, min_leaf: 7, search: caret}
    - {name: forest, search: caret}
  tuning: cv
  folds: 10
  class_weight: none
evaluation:
  holdout: 0.3
metrics: [accuracy, ks, auc, partial_gini, h_measure, brier]
