# Prints reference.json, which test_reference.py holds the product to. It reads reference.py's table from standard input.
library(mmrm)
d <- read.csv("stdin", stringsAsFactors = TRUE)
d$arm <- relevel(d$arm, "placebo")
out <- list(made_with = paste(R.version.string, "and mmrm", packageVersion("mmrm")))

later <- function(d, outcome) {
  d$y <- d[[outcome]]
  first <- setNames(d[d$visit == "week0", c("participant", "y")], c("participant", "baseline"))
  droplevels(merge(d[d$visit != "week0", ], first))
}
of_arms <- function(fit) {
  rows <- summary(fit)$coefficients
  rows <- rows[grepl("arm", rownames(rows)), ]
  setNames(lapply(seq_len(nrow(rows)), function(i) unname(rows[i, c(1, 2, 3, 5)])), gsub("visit|arm", "", rownames(rows)))
}
fit <- function(more, data) mmrm(as.formula(paste("y ~ visit + visit:baseline + visit:arm +", more)), data, optimizer = "nlminb")
for (outcome in c("madrs", "pitch")) {
  out$unstructured[[outcome]] <- of_arms(fit("us(visit | participant)", later(d, outcome)))
  out$adjusted[[outcome]] <- of_arms(fit("sex + device + dose + us(visit | participant)", later(d, outcome)))
}
first_people <- function(count) d[as.integer(d$participant) <= count, ]
out$ante_dependence <- of_arms(fit("adh(visit | participant)", later(first_people(30), "madrs")))
few <- later(first_people(15), "madrs")
out$one_visit <- unname(summary(lm(y ~ baseline + arm, few[few$visit == "week4", ]))$coefficients["armhigh", c(1, 2, 4)])

women <- aggregate(cbind(madrs, pitch, age, dose) ~ participant, d[d$sex == "f", ], mean)
plain <- cor.test(women$madrs, women$pitch)
out$between <- unname(c(plain$estimate, plain$conf.int, plain$p.value))
ranks <- cor.test(women$madrs, women$pitch, method = "spearman", exact = FALSE)
out$rank <- unname(c(ranks$estimate, ranks$p.value))
partial <- function(m) cor(resid(lm(madrs ~ age + dose, m)), resid(lm(pitch ~ age + dose, m)))
out$partial <- c(partial(women), summary(lm(pitch ~ madrs + age + dose, women))$coefficients["madrs", 4])
out$partial_without_each <- range(sapply(seq_len(nrow(women)), function(i) partial(women[-i, ])))

twice <- droplevels(d[d$participant %in% d$participant[duplicated(d$participant)], ])
within <- function(more) lapply(c("madrs", "pitch"), function(v) {
  left <- resid(lm(as.formula(paste(v, "~ participant", more)), twice))
  left / sqrt(sum(left^2))
})
u <- within("")
p_of <- function(rho) t.test(tapply(u[[1]] * u[[2]] - rho * (u[[1]]^2 + u[[2]]^2) / 2, twice$participant, sum))$p.value
r <- sum(u[[1]] * u[[2]])
end <- function(range) uniroot(function(rho) p_of(rho) - 0.05, range, tol = 1e-10)$root
out$within <- c(r, end(c(-1, r)), end(c(r, 1)), p_of(0))
squares <- anova(lm(pitch ~ participant + madrs, twice))[["Sum Sq"]]
out$rmcorr_squared <- squares[2] / sum(squares[2:3])
u <- within("+ visit + device + dose")
out$within_adjusted <- sum(u[[1]] * u[[2]])

repeats <- d[d$visit %in% c("week0", "week1"), ]
repeats <- droplevels(repeats[repeats$participant %in% repeats$participant[duplicated(repeats$participant)], ])
nested <- anova(lm(log(pitch) ~ sex + participant, repeats))
ratios <- nested[2, "F value"] / c(1, qf(c(0.975, 0.025), nested[2, "Df"], nested[3, "Df"]))
out$icc <- (ratios - 1) / (ratios + 1)
out$mdc_percent <- 100 * (exp(qt(0.975, nested[3, "Df"]) * sqrt(2 * nested[3, "Mean Sq"])) - 1)

cat(jsonlite::toJSON(out, digits = I(8), auto_unbox = TRUE, pretty = TRUE), "\n")
