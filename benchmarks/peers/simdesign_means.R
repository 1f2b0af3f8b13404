# Normal means with SimDesign, on one core. simdesign.R runs it.

generate <- function(condition, fixed_objects) {
  theta <- sqrt(condition$dgp.noncentrality / condition$dgp.K)
  list(theta = theta, estimate = rnorm(condition$dgp.K, theta))
}

analyse <- function(condition, dat, fixed_objects) {
  loss <- function(factor) sum((factor * dat$estimate - dat$theta)^2)
  factor <- 1 - (length(dat$estimate) - 2) / sum(dat$estimate^2)
  c(unshrunk = loss(1), james_stein = loss(factor), james_stein_plus = loss(max(factor, 0)))
}

simulate_risks(
  createDesign(dgp.K = arguments[[1]], dgp.noncentrality = arguments[[2]]), generate, analyse
)
