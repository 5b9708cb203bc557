# Writes sparse_rules.json: made-up samples, and what glmnet and pamr make of them.
# Run it in this folder: Rscript sparse_rules.R
library(glmnet)
library(pamr)
library(jsonlite)

set.seed(1)
labels <- rep(0:1, c(19, 11))
values <- round(matrix(rnorm(30 * 45), 30) + 0.6 * rnorm(30) + outer(labels, 1:45 <= 6), 2)
new <- round(matrix(rnorm(4 * 45), 4), 2)

nets <- list()
for (alpha in c(1, 0.3)) for (balanced in c(FALSE, TRUE)) {
  weights <- if (balanced) 1 / table(labels)[labels + 1] else rep(1, 30)
  fit <- glmnet(values, labels, "binomial", weights = as.vector(weights), alpha = alpha,
                nlambda = 40, lambda.min.ratio = 0.01, standardize = FALSE, thresh = 1e-14)
  nets[[length(nets) + 1]] <- list(alpha = alpha, balanced = balanced, lambda = fit$lambda,
                                   genes = fit$df, log_odds = signif(t(predict(fit, new)), 6))
}

pam <- pamr.train(list(x = t(values), y = factor(labels)))
posterior <- sapply(pam$threshold, function(threshold)
  pamr.predict(pam, t(new), threshold, type = "posterior")[, 2])

versions <- sapply(c("glmnet", "pamr"), function(name) as.character(packageVersion(name)))
write_json(list(versions = as.list(versions), values = values, labels = labels, new = new,
                glmnet = nets, pamr = list(threshold = pam$threshold, posterior = t(posterior))),
           "sparse_rules.json", digits = 8, auto_unbox = TRUE)
