# Fits one path with glmnet at each convergence threshold, and prints the CPU seconds of each.
# Arguments: a folder of inputs, the lasso's share and the thresholds. The coefficients go to the folder.
suppressMessages(library(glmnet))
arguments <- commandArgs(trailingOnly = TRUE)
read <- function(name) {
  file <- file.path(arguments[1], name)
  readBin(file, "double", file.size(file) / 8)
}
labels <- factor(read("labels"))
values <- matrix(read("values"), length(labels))
weights <- read("weights")
penalties <- read("penalties")
family <- if (nlevels(labels) == 2) "binomial" else "multinomial"

cpu <- function() sum(proc.time()[c("user.self", "sys.self")])
for (threshold in arguments[-(1:2)]) {
  settings <- list(thresh = as.numeric(threshold))
  if (packageVersion("glmnet") >= "5.0") settings <- list(control = settings)
  path <- function(...) {
    glmnet(values, labels, family, weights, alpha = as.numeric(arguments[2]), lambda = penalties,
           standardize = FALSE, ...)
  }
  fit <- do.call(path, settings)
  start <- cpu()
  calls <- 0
  while (calls == 0 || cpu() - start < 0.3) {
    do.call(path, settings)
    calls <- calls + 1
  }
  cat((cpu() - start) / calls, "\n")
  scores <- lapply(c(coef(fit)), as.matrix) # intercept and genes × penalty, for each score
  writeBin(unlist(scores, use.names = FALSE), file.path(arguments[1], threshold))
}
