# Runs one SimDesign study, and writes its risks to wmse.csv.
suppressPackageStartupMessages(library(SimDesign))

# The study's script; then its two comma-separated axes, the replications and the seed.
words <- commandArgs(trailingOnly = TRUE)
arguments <- lapply(strsplit(words[-1], ","), as.numeric)

# `analyse` returns each estimator's loss, by name.
simulate_risks <- function(design, generate, analyse, ...) {
  summarise <- function(condition, results, fixed_objects) {
    results <- as.matrix(results)
    c(value = colMeans(results), mcse = apply(results, 2, sd) / sqrt(nrow(results)))
  }
  results <- runSimulation(
    design, arguments[[3]], generate, analyse, summarise,
    seed = arguments[[4]] * 1000 + seq_len(nrow(design)),
    save = FALSE, store_results = FALSE, progress = FALSE, verbose = FALSE, ...
  )
  estimators <- sub("value.", "", grep("^value[.]", names(results), value = TRUE), fixed = TRUE)
  rows <- lapply(estimators, function(estimator) {
    column <- function(kind) results[[paste0(kind, ".", estimator)]]
    data.frame(design, estimator, value = column("value"), mcse = column("mcse"))
  })
  write.csv(do.call(rbind, rows), "wmse.csv", row.names = FALSE)
}

source(words[1])
