# Prints the CPU seconds of each transform's peer. Arguments: counts file, samples, genes, and the
# number of expressed genes to give rlog.
suppressMessages({
  library(DESeq2)
  library(edgeR)
})
arguments <- commandArgs(trailingOnly = TRUE)
sizes <- as.integer(arguments[-1])
counts <- matrix(readBin(arguments[1], "integer", sizes[1] * sizes[2]), nrow = sizes[2])
expressed <- counts[rowSums(counts) > 0, ]

cpu <- function() sum(proc.time()[c("user.self", "sys.self")])
report <- function(name, call) {
  start <- cpu()
  calls <- 0
  while (calls == 0 || cpu() - start < 0.3) {
    suppressMessages(call())
    calls <- calls + 1
  }
  cat(name, (cpu() - start) / calls, "\n")
}

# The first call pays for loading methods.
invisible(suppressMessages(rlog(expressed[1:200, 1:6], fitType = "mean")))
report("log-cpm", function() cpm(counts, log = TRUE))
report("tmm", function() {
  cpm(counts, lib.size = colSums(counts) * calcNormFactors(counts), log = TRUE)
})
report("vst", function() varianceStabilizingTransformation(counts))
if (sum(rowMeans(counts) > 10) > 1000) report("vst-subset", function() vst(counts))
report("rlog", function() rlog(expressed[seq_len(sizes[3]), ]))
