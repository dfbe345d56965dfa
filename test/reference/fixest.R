# Usage: Rscript fixest.R CASES.json. Prints fixest's fit of each {file, formula, weights, cluster, robust}.
suppressMessages(library(fixest))
setFixest_notes(FALSE)
describe <- function(case) {
  data <- read.csv(case$file, na.strings = "", stringsAsFactors = TRUE)
  errors <- if (!is.null(case$cluster)) reformulate(case$cluster) else if (isTRUE(case$robust)) "hetero" else "iid"
  weights <- if (!is.null(case$weights)) data[[case$weights]]
  fit <- suppressMessages(feols(as.formula(case$formula), data, vcov = errors, weights = weights, fixef.tol = 1e-10))
  list(
    observations = nobs(fit),
    fixed = data.frame(estimate = coef(fit), se = se(fit), lower = confint(fit)[, 1], row.names = NULL)
  )
}
cases <- jsonlite::read_json(commandArgs(TRUE)[1])
cat(jsonlite::toJSON(lapply(cases, describe), auto_unbox = TRUE, digits = NA))
