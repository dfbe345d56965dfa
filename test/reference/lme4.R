# Usage: Rscript lme4.R CASES.json. Prints lme4's fit of each {file, formula, ml}, optimised tightly.
suppressMessages(library(lme4))
control <- lmerControl(optimizer = "bobyqa", optCtrl = list(rhoend = 1e-9, maxfun = 1e5), calc.derivs = FALSE)
describe <- function(case) {
  data <- read.csv(case$file, na.strings = "", stringsAsFactors = TRUE)
  weights <- if (!is.null(case$weights)) data[[case$weights]]
  fit <- suppressWarnings(suppressMessages(lmer(as.formula(case$formula), data, weights = weights, REML = !case$ml, control = control)))
  fixed <- coef(summary(fit))
  parts <- as.data.frame(VarCorr(fit))
  modes <- as.data.frame(ranef(fit, condVar = TRUE))
  list(
    observations = nobs(fit), objective = -2 * as.numeric(logLik(fit)), aic = AIC(fit), bic = BIC(fit),
    residualVariance = sigma(fit)^2,
    fixed = data.frame(term = as.character(rownames(fixed)), estimate = fixed[, 1], se = fixed[, 2], row.names = NULL),
    random = with(parts[is.na(parts$var2) & parts$grp != "Residual", ], data.frame(group = grp, term = var1, variance = vcov)),
    modes = with(modes, data.frame(group = grpvar, level = grp, term, mode = condval, sd = condsd))
  )
}
cases <- jsonlite::read_json(commandArgs(TRUE)[1])
cat(jsonlite::toJSON(lapply(cases, describe), auto_unbox = TRUE, digits = NA))
