# Usage: Rscript sample.R SAMPLE.csv. Prints each unit's unshrunk effect, refitted from an annual run's analysis sample.
sample <- read.csv(commandArgs(TRUE)[1], colClasses = c(unit_id = "character"))
refit <- function(cell) {
  priors <- c("prior_math", "prior_reading")
  x <- model.matrix(reformulate(c(priors, "gender", "ethnicity", "frl", "ell", "iep", "parent_education")), cell)[, -1]
  unit <- factor(cell$unit_id)
  totals <- rowsum(cell$share, unit)[, 1]
  within <- x - (rowsum(cell$share * x, unit) / totals)[unit, ]
  excess <- colSums(cell[paste0(priors, "_error_variance")] * cell$share * (1 - cell$share / totals[unit]))
  products <- crossprod(within, cell$share * within) - diag(c(excess, rep(0, ncol(x) - 2)))
  effects <- rowsum(cell$share * (cell$score - x %*% solve(products, crossprod(within, cell$share * cell$score))), unit)[, 1] / totals
  data.frame(unitId = levels(unit), year = cell$year[1], grade = cell$grade[1], raw = effects - weighted.mean(effects, totals), row.names = NULL)
}
cat(jsonlite::toJSON(do.call(rbind, unname(lapply(split(sample, ~ year + grade, drop = TRUE), refit))), digits = NA))
