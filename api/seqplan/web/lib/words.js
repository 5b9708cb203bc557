// The page's names for the API's fields and states.

import { capital } from "./format.js";

const TITLES = {
  batch: "Batch column",
  biological_cv: "Biological variation (CV)",
  case: "Strength of the signal",
  classes: "Classes to compare",
  class_share: "Share in the positive class",
  de_fraction: "Share of DE genes",
  decimal: "Decimal mark",
  features: "Genes chosen",
  group: "Donor column",
  ignore: "Samples to leave out",
  keep_counts: "Count matrices to keep",
  label: "Label column",
  library_cv: "Library size variation (CV)",
  marker_cpm: "Marker expression (CPM)",
  matching: "Matching by",
  min_reads: "Fewest reads",
  name: "Study name",
  reads: "Reads per sample",
  sample_column: "Column of sample names",
  samples_in: "Samples are in",
  sd0: "SD of low genes",
  sd1: "SD of high genes",
  mean0: "Mean of low genes",
  mean1: "Mean of high genes",
  selection: "Gene selection",
  sheet: "Sample sheet",
  strand: "Strand",
};

export const STATES = {
  queued: "Queued",
  running: "Running",
  succeeded: "Finished",
  failed: "Failed",
  cancelled: "Cancelled",
};

export const PURPOSES = {
  plan: "Plan from my pilot",
  compare: "Compare classifiers on my data",
  fit: "Fit a classifier to take away",
  predict: "Classify new samples",
};

export const COPY = "Copy as a new study";

export const titleOf = (name) => TITLES[name] ?? capital(name.replaceAll("_", " "));

/** A problem or a caution as text. Where a form has the option's field, see `remedyFor`. */
export function worded({ message, option, value }) {
  const setting = value == null ? "" : `: ${[value].flat().join(", ")}`;
  return option ? `${message} (“${titleOf(option)}”${setting})` : message;
}
