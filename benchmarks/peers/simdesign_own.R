# The study of own/small.yaml with SimDesign, on one core. simdesign.R runs it.

generate <- function(condition, fixed_objects) {
  x <- matrix(rnorm(60), 30)
  list(x = x, y = drop(x %*% c(1, -1)) + rnorm(30))
}

analyse <- function(condition, dat, fixed_objects) {
  c(least_squares = sum((.lm.fit(dat$x, dat$y)$coefficients - c(1, -1))^2))
}

simulate_risks(createDesign(n = arguments[[1]], p = arguments[[2]]), generate, analyse)
