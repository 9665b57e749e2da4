/*
 * Sums for a monitoring system: of each service, of each level and of the machine. Windows are
 * added to them one after another, so they only grow, whatever the kernel's counters do.
 */
#ifndef REPORT_SERVICES_H
#define REPORT_SERVICES_H

#include "parse/schedstat/fields.h"
#include "report/waiting/waiting.h"

/* Kubernetes allows 110 pods on a node by default, and the host has services of its own. */
#define MOST_SERVICES 150
/* A service whose cgroup has been gone for so long gives up its place. */
#define SERVICE_KEPT_NS (600 * NS_PER_SECOND)
/* Its name, for those that have no place, and for threads whose cgroup is unknown. */
#define OTHER_SERVICES "other"

/* Limits of the length of a wait. As powers of two, they are edges of the trace's own buckets. */
#define NR_WAIT_LIMITS 9
#define WAIT_LIMIT_NS(i) (UINT64_C(1) << (14 + 2 * (i)))

enum service_sum {
	SERVICE_RAN_NS,	   /* its recorded threads */
	SERVICE_CAUSED_NS, /* that other services waited behind it */
	SERVICE_USAGE_NS,  /* its cgroup's own count */
	SERVICE_NESTED_NS, /* the part of that which is of services within it */
	SERVICE_CAUSES,	   /* its waiting, by enum wait_cause */
	SERVICE_WAITS =
		SERVICE_CAUSES + NR_CAUSES, /* below each limit in turn, and past them all */
	NR_SERVICE_SUMS = SERVICE_WAITS + NR_WAIT_LIMITS + 1
};

struct service {
	char *name, *path;
	char *pod_uid; /* NULL unless it is a pod */
	uint64_t sums[NR_SERVICE_SUMS];
	uint64_t missed_ns; /* of its usage, by threads that were not recorded; a lower bound */
	uint64_t seen_ns;   /* when it last ran or had a cgroup, as `elapsed_ns` counts */
};

struct services {
	struct service *at;
	size_t len, cap;
};

struct level_totals {
	char *name;
	uint64_t sums[NR_DOMAIN_FIELDS];
	uint64_t incomplete_ns; /* the time in which some CPU's counts were lost or stopped */
	bool is_counted;
};

/* A zeroed one is empty. */
struct service_totals {
	struct services services;
	struct service other;
	VEC(struct level_totals) levels;
	uint64_t causes[NR_CAUSES]; /* of all the machine's waiting */
	uint64_t elapsed_ns;
	uint64_t incomplete_ns; /* the time in which threads or waits were missed */
	uint64_t wall_ns;	/* at the end of the latest window */
	enum basis basis;
	bool is_traced;
};

uint64_t service_wait_ns(const struct service *service);
/* The account must have `logs_each_thread`. */
void service_totals_add(struct service_totals *totals, const struct account *account,
			const struct window *window);
void service_totals_free(struct service_totals *totals);

#endif
