/* Something that looks wrong: where, the evidence, who waited for whom, and what to try. */
#ifndef REPORT_FINDINGS_FINDING_H
#define REPORT_FINDINGS_FINDING_H

#include "report/findings/remedies/remedy.h"
#include "report/tables/view.h"
#include "report/waiting/waiting.h"

#define PARTIES_NAMED 3

/* Consecutive steps in which a finding held. */
struct episode {
	struct moment start, end;
	double stake_ns;
};

struct episodes {
	struct episode *at;
	size_t len, cap;
};

/* The windows must come in order. */
void episodes_add(struct episodes *episodes, const struct window *window, double stake_ns);
/* For the last, which may then join the one before. */
void episodes_begin_earlier(struct episodes *episodes, struct moment start);
/* In the unit of CELL_ELAPSED. */
uint64_t episodes_length(const struct episodes *episodes);
double episodes_stake_ns(const struct episodes *episodes);

/* Whom a finding troubles. It is unknown if there is no workload, or no victim was seen. */
enum concern { CONCERN_UNKNOWN, CONCERN_WORKLOAD, CONCERN_OTHERS };

struct finding {
	const char *code;    /* of its rule; NULL in an empty finding */
	bool is_of_balancer; /* about its own work, and not about waiting */
	bool is_of_waiting;
	bool blames_balancer; /* for waiting: it may have left the tasks where they were */
	bool explains_waste;  /* its cause is why the balancer left them */
	enum concern concern;
	struct cpuset cpus;
	struct cpuset barred; /* of an observation: better CPUs that its victims may not use */
	double stake_ns;      /* for ranking; an estimate for the rules about cost */
	struct buf evidence, cause;
	enum basis basis;
	struct remedy remedy;
	struct parties victims, culprits;
	struct episodes episodes;
	bool is_burst;		  /* it held in those, and not for much of the run */
	bool at_worst;		  /* the evidence is of their worst step */
	struct moment start, end; /* of a burst's largest episode; else of the run */
};

struct findings {
	struct finding *at;
	size_t len, cap;
};

/* The cause follows "Measured cause: ", so it starts in lower case. `advice` may be NULL. */
void finding_conclude(struct finding *finding, enum basis basis, const char *advice,
		      const char *cause, ...) PRINTF(4);
/* Sets its stake too. */
void finding_set_episodes(struct finding *finding, const struct episodes *episodes, bool is_burst);
/* All but its commands, as a paragraph. It can hold text from the input, as it is. */
void finding_put_message(struct buf *out, const struct finding *finding, const struct view *view);
/* Copies what a rule fills in, to a finding that has none of it. */
void finding_copy(struct finding *copy, const struct finding *finding);
void finding_free(struct finding *finding);

/* The workload's first, then others', each by the time at stake; the balancer's last. */
void findings_rank(struct findings *findings);
void findings_free(struct findings *findings);

#endif
