# Prints the CPU seconds of each transform's peer. Arguments: pairs of a counts file and its genes.
suppressMessages({
  library(DESeq2)
  library(edgeR)
})
# rlog fits genes one by one, at a cost that grows with the cube of the samples. So it is timed on
# some of the genes and scaled up, and not at all on many samples.
RLOG_CELLS <- 20000
RLOG_SAMPLES <- 200

cpu <- function() sum(proc.time()[c("user.self", "sys.self")])
report <- function(file, transform, peer, call, scale = 1) {
  start <- cpu()
  calls <- 0
  while (calls == 0 || cpu() - start < 0.1) {
    suppressWarnings(suppressMessages(call()))
    calls <- calls + 1
  }
  cat(paste(basename(file), transform, peer, scale * (cpu() - start) / calls, sep = "\t"), "\n")
}

# The first call pays for loading methods.
invisible(suppressMessages(rlog(matrix(rnbinom(1200, 5, mu = 50), 200), fitType = "mean")))
inputs <- matrix(commandArgs(trailingOnly = TRUE), nrow = 2)
for (input in seq_len(ncol(inputs))) {
  file <- inputs[1, input]
  counts <- matrix(readBin(file, "integer", file.size(file) / 4), as.integer(inputs[2, input]))
  report(file, "log-cpm", "edgeR", function() cpm(counts, log = TRUE))
  report(file, "tmm", "edgeR", function() {
    cpm(counts, lib.size = colSums(counts) * calcNormFactors(counts), log = TRUE)
  })
  if (sum(rowMeans(counts) > 10) > 1000) {
    report(file, "vst", "DESeq2 (trend from 1,000 genes)", function() vst(counts))
  } else {
    report(file, "vst", "DESeq2", function() varianceStabilizingTransformation(counts))
  }
  if (ncol(counts) <= RLOG_SAMPLES) {
    expressed <- which(rowSums(counts) > 0)
    some <- unique(round(seq(1, length(expressed), length.out = RLOG_CELLS / ncol(counts))))
    scale <- length(expressed) / length(some)
    peer <- if (scale > 1) "DESeq2 (scaled up)" else "DESeq2"
    report(file, "rlog", peer, function() rlog(counts[expressed[some], ]), scale)
  }
}
