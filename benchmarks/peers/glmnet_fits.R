# Answers the requests of remote_fits.py with glmnet.
suppressPackageStartupMessages(library(glmnet))

whole <- function(x, y, folds, lambdas, ...) {
  fit <- cv.glmnet(x, y, foldid = folds, lambda = lambdas, ...)
  list(coef = fit$glmnet.fit$beta[, fit$index[1]], lambda = fit$lambda.min, curve = fit$cvm)
}

# The same work without cv.glmnet's bookkeeping. The last path stops at the chosen penalty.
bare <- function(x, y, folds, lambdas, ...) {
  errors <- 0
  for (fold in unique(folds)) {
    held <- folds == fold
    fit <- glmnet(x[!held, , drop = FALSE], y[!held], lambda = lambdas, ...)
    slopes_part <- as.matrix(x[held, , drop = FALSE] %*% fit$beta)
    errors <- errors + colSums((outer(y[held], fit$a0, "-") - slopes_part)^2)
  }
  best <- which.min(errors)
  fit <- glmnet(x, y, lambda = lambdas[1:best], ...)
  list(coef = fit$beta[, best], lambda = lambdas[best], curve = errors / length(y))
}

relaxed <- function(x, y, folds, lambdas, ...) {
  fit <- cv.glmnet(x, y, foldid = folds, lambda = lambdas, relax = TRUE, ...)
  choice <- fit$relaxed
  list(
    coef = coef(fit, s = "lambda.min", gamma = "gamma.min")[-1], lambda = choice$lambda.min,
    gamma = choice$gamma.min, curve = choice$statlist[[match(choice$gamma.min, choice$gamma)]]$cvm
  )
}

requests <- file("stdin", "r")
while (length(line <- readLines(requests, n = 1))) {
  request <- jsonlite::fromJSON(line)
  p <- request$p
  columns <- matrix(readBin(request$data, "double", request$n * (p + 2)), request$n)
  x <- columns[, 1:p]
  method <- list(whole = whole, bare = bare, relaxed = relaxed)[[request$method]]
  start <- Sys.time()
  reply <- method(
    x, columns[, p + 1], columns[, p + 2] + 1, request$lambdas,
    alpha = request$alpha, type.gaussian = request$updates, standardize = FALSE
  )
  reply$seconds <- as.numeric(Sys.time() - start, units = "secs")
  cat(jsonlite::toJSON(lapply(reply, unname), auto_unbox = TRUE, digits = I(17)), "\n")
  flush(stdout())
}
