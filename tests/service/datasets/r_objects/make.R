# Writes the R objects that the tests read, from made-up numbers. Run it in this folder:
#   Rscript make.R     (R 4.2.2, edgeR 3.40, SummarizedExperiment 1.28, DESeq2 1.38)
suppressMessages({library(edgeR); library(DESeq2); library(Matrix)})

genes <- c("TP53", "NA", "007", paste0("G", 4:30))
samples <- c(paste0("ctl_", 1:3), paste0("trt_", 1:3))
counts <- outer(1:30, 1:6, function(gene, sample) (gene * gene * 37L + sample * gene * 11L) %% 997L)
dimnames(counts) <- list(genes, samples)
sheet <- data.frame(
  state = factor(rep(c("normal", "tumor"), each = 3), levels = c("tumor", "normal")),
  age = c(31, 45.5, NA, 52, 60, 38), lane = 1:6, site = c("Zürich", NA, "a", "b", "a", "b"),
  smoker = c(TRUE, FALSE, NA, TRUE, TRUE, FALSE), row.names = samples
)

saveRDS(counts, "matrix.rds")
saveRDS(counts + 0, "doubles.rds", compress = "xz", version = 2)
saveRDS(t(counts), "turned.rds", compress = FALSE)
saveRDS(Matrix(counts, sparse = TRUE), "sparse.rds")
saveRDS(as(Matrix(counts, sparse = TRUE), "TsparseMatrix"), "triplets.rds")
saveRDS(Matrix(counts, sparse = FALSE), "dense.rds")
saveRDS(data.frame(counts, row.names = 1:30 * 8L - 7L), "entrez.rds")
saveRDS(as.data.frame(counts), "frame.rds", compress = "bzip2")
saveRDS(data.frame(gene_id = genes, Length = 1000 + 1:30, counts, row.names = NULL), "annotated.rds")
saveRDS(list(abundance = counts / 7, counts = counts, length = counts * 0 + 900), "tximport.rds")
saveRDS(calcNormFactors(DGEList(counts, samples = sheet)), "dgelist.rds")
experiment <- SummarizedExperiment(list(tpm = counts / 7, counts = counts), colData = sheet)
saveRDS(experiment, "experiment.rds")
dataset <- estimateSizeFactors(DESeqDataSetFromMatrix(counts, sheet, ~state))
saveRDS(dataset, "deseq.rds", compress = "xz")
saveRDS(ExpressionSet(counts, AnnotatedDataFrame(sheet)), "expression_set.rds")
seed <- 1
save(seed, sheet, counts, file = "workspace.rda")

other <- counts + 1L
first <- counts
save(first, other, file = "two_matrices.rda")
counts[2, 3] <- NA
saveRDS(counts, "missing.rds")
saveRDS(c(a = 1, b = 2), "vector.rds")
