/* Books what a trace counted for the CPUs and the domains, and logs what is no sum. */
#ifndef REPORT_SOURCES_TRACE_BOOK_H
#define REPORT_SOURCES_TRACE_BOOK_H

#include "report/accounting/histogram_log.h"
#include "report/sources/trace/book_decisions.h"

/* Of a CPU. */
enum trace_field { TRACE_WAITS, TRACE_WASTED_NS, NR_TRACE_FIELDS };

/* Of a domain: the moves to its CPU, and the waiting on it. */
enum move_field {
	MOVES_WAKEUP,
	MOVES_FORK,
	MOVES_BALANCER,
	MOVES_OTHER,
	MOVES_WASTED_NS,
	NR_MOVE_FIELDS
};

struct logged_move {
	uint16_t from, to;
	uint16_t cause, level; /* UINT16_MAX if no domain joins them */
	uint64_t count;
};

/* The CPUs' histograms in a window that was asked for lately. */
struct cached_window {
	uint64_t from, to; /* in intervals */
	struct histograms by_cpu;
};

struct trace_state {
	bool is_traced, has_causes, wants_decisions;
	uint32_t probes; /* of enum probe */
	bool lost_waits; /* in the latest interval */
	uint32_t wait_group,
		outside_group; /* by CPU; the second counts the moves that no domain holds */
	uint32_t move_group, balance_group; /* by domain */
	uint32_t loss_cells[NR_LOSSES];
	uint32_t damage_cell; /* of each of those, the intervals that the file lost */
	struct interval_log histograms, moves, worst;
	struct decision_state decisions;
	struct cached_window *cache; /* readers fill it, though the account is constant to them */
	size_t cache_size;
};

extern const struct attachment_type trace_in_account;

static inline const struct trace_state *trace_state(const struct account *account)
{
	return attachments_peek(&account->sources, &trace_in_account);
}

static inline bool account_is_traced(const struct account *account)
{
	return trace_state(account)->is_traced;
}

/* True if it has any of these. */
static inline bool account_has_probe(const struct account *account, uint32_t probes)
{
	return trace_state(account)->probes & probes;
}

static inline struct counter trace_counter(const struct account *account, enum trace_field field)
{
	return (struct counter){ OF_CPU, (uint16_t)trace_state(account)->wait_group,
				 (uint8_t)field };
}

static inline struct counter trace_move_counter(const struct account *account,
						enum move_field field)
{
	return (struct counter){ OF_DOMAIN, (uint16_t)trace_state(account)->move_group,
				 (uint8_t)field };
}

static inline struct counter trace_balance_counter(const struct account *account,
						   enum idle_type type, bool calls)
{
	return (struct counter){ OF_DOMAIN, (uint16_t)trace_state(account)->balance_group,
				 (uint8_t)(type + (calls ? NR_BALANCE_TYPES : 0)) };
}

/* These three take the indices of decision_codes.h, and the second those of book_decisions.h too.
 */
static inline struct counter decision_counter(const struct account *account, size_t index)
{
	return (struct counter){ OF_DOMAIN, (uint16_t)trace_state(account)->decisions.domain_group,
				 (uint8_t)index };
}

static inline struct counter wakeup_counter(const struct account *account, size_t index)
{
	return (struct counter){ OF_CPU, (uint16_t)trace_state(account)->decisions.wakeup_group,
				 (uint8_t)index };
}

static inline struct counter nohz_counter(const struct account *account, size_t index)
{
	return (struct counter){ OF_CPU, (uint16_t)trace_state(account)->decisions.nohz_group,
				 (uint8_t)(index - ATTEMPTS_FOR_OTHERS) };
}

static inline uint64_t trace_losses(const struct account *account, const struct window *window,
				    enum loss loss)
{
	return account_is_traced(account)
		       ? window_cell(window, trace_state(account)->loss_cells[loss])
		       : 0;
}

void trace_open(struct account *account, const struct sample *first);
void trace_book(struct account *account, const struct interval *interval);

#endif
