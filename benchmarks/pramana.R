# The peers of benchmarks/pramana.py. For each folder given, prints the CPU seconds of one
# replicate through DESeq2 and caret, and of tuning the forest with ranger.
Sys.setenv(TZ = "UTC")  # or a package asks the system for it
suppressMessages(for (name in c("DESeq2", "caret", "kernlab", "rpart", "randomForest", "ranger"))
  library(name, character.only = TRUE))

read_matrix <- function(folder, name) as.matrix(read.table(file.path(folder, name)))
seconds <- function(work) sum(system.time(suppressMessages(suppressWarnings(work)))[1:2])

replicate_study <- function(counts, labels, is_test, folds) {
  values <- as.data.frame(t(rlog(t(counts), fitType = "mean")))
  values <- values[apply(values[!is_test, ], 2, sd) > 0]
  kept <- lapply(unique(folds), function(fold) which(folds != fold))
  for (method in c("glm", "svmRadial", "rpart", "rf")) {
    control <- trainControl(if (method == "glm") "none" else "cv", index = kept, classProbs = TRUE)
    # kernlab prints its progress.
    capture.output(fit <- train(values[!is_test, ], labels[!is_test], method, trControl = control))
    predict(fit, values[is_test, ], type = "prob")
  }
}

tune_ranger <- function(values, labels, folds, grid) {
  grow <- function(rows, mtry) ranger(
    x = values[rows, ], y = labels[rows], mtry = mtry, num.threads = 1, oob.error = FALSE
  )
  right <- sapply(grid, function(mtry) sum(sapply(unique(folds), function(fold) {
    out <- folds == fold
    found <- predict(grow(!out, mtry), values[out, , drop = FALSE], num.threads = 1)
    sum(found$predictions == labels[out])
  })))
  grow(TRUE, grid[which.max(right)])
}

folders <- commandArgs(TRUE)
for (turn in 0:length(folders)) {  # turn 0 warms R up
  folder <- folders[max(turn, 1)]
  labels <- factor(read_matrix(folder, "labels"), labels = c("no", "yes"))
  is_test <- c(read_matrix(folder, "is_test") == 1)
  folds <- c(read_matrix(folder, "folds"))
  counts <- read_matrix(folder, "counts")
  rownames(counts) <- seq_len(nrow(counts))
  values <- read_matrix(folder, "values")
  grid <- c(read_matrix(folder, "grid"))
  times <- c(
    seconds(replicate_study(counts, labels, is_test, folds)),
    seconds(tune_ranger(values, labels[!is_test], folds, grid))
  )
  if (turn > 0) cat(times, "\n")
}
