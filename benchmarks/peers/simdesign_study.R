# The Lasso, post-Lasso and ridge with SimDesign and glmnet, on two workers. simdesign.R runs it.

# AR(1) columns at 0.5, and five equal coefficients that give signal-to-noise 2 when sigma is 1.
prepare <- function(condition, fixed_objects) {
  Sigma <- toeplitz(0.5^(seq_len(condition$dgp.p) - 1))
  beta <- (seq_len(condition$dgp.p) <= 5) * sqrt(2 / sum(Sigma[1:5, 1:5]))
  list(Sigma = Sigma, beta = beta)
}

generate <- function(condition, fixed_objects) {
  n <- condition$dgp.n
  x <- matrix(rnorm(n * condition$dgp.p), n)
  for (j in 2:ncol(x)) x[, j] <- 0.5 * x[, j - 1] + sqrt(0.75) * x[, j]
  list(x = x, y = drop(x %*% fixed_objects$beta) + rnorm(n))
}

analyse <- function(condition, dat, fixed_objects) {
  n <- nrow(dat$x)
  y <- dat$y - mean(dat$y)
  z <- dat$x - rep(colMeans(dat$x), each = n)
  scales <- sqrt(colMeans(z^2))
  z <- z / rep(scales, each = n)

  fit <- glmnet::cv.glmnet(z, y, standardize = FALSE)
  lasso <- post_lasso <- fit$glmnet.fit$beta[, fit$index[1]]
  chosen <- which(lasso != 0)
  if (length(chosen)) post_lasso[chosen] <- .lm.fit(z[, chosen, drop = FALSE], y)$coefficients

  # glmnet has no leave-one-out rule: one eigendecomposition, of the smaller product, gives it.
  wide <- ncol(z) >= n
  spectrum <- eigen(if (wide) tcrossprod(z) else crossprod(z), symmetric = TRUE)
  kept <- spectrum$values > 1e-10 * spectrum$values[1]
  squares <- spectrum$values[kept]
  u <- spectrum$vectors[, kept]
  if (!wide) u <- z %*% u / rep(sqrt(squares), each = n)
  uy <- drop(crossprod(u, y))
  penalties <- exp(seq(log(100 * max(squares)), log(min(squares) / 100), length.out = 100))
  shares <- squares / outer(squares, penalties, "+")
  errors <- (y - u %*% (shares * uy)) / (1 - 1 / n - u^2 %*% shares)
  ridge <- drop(crossprod(z, u %*% (uy / (squares + penalties[which.min(colSums(errors^2))]))))

  misses <- cbind(lasso_cv = lasso, post_lasso_cv = post_lasso, ridge_loo = ridge) / scales -
    fixed_objects$beta
  colSums(misses * (fixed_objects$Sigma %*% misses))
}

simulate_risks(
  createDesign(dgp.n = arguments[[1]], dgp.p = arguments[[2]]), generate, analyse,
  prepare = prepare, parallel = TRUE, ncores = 2
)
