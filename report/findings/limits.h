/* What waiting is worth a finding, and what the load of the CPUs says of it. */
#ifndef REPORT_FINDINGS_LIMITS_H
#define REPORT_FINDINGS_LIMITS_H

/* A step is part of an episode if a finding has so many tasks waiting in it, on average. */
#define LEAST_WAITING 0.03
#define LEAST_QUEUE_WAITING 0.25
/* A cause counts for a thread if it took this share of the time that the thread was runnable. */
#define LEAST_SHARE_OF_THREAD 0.1
/* Or, with a trace, if the thread had a wait of this length, and the cause took half as long. */
#define LONG_WAIT_MS 50
/*
 * Behind fair tasks, a thread of the workload does not count if it is runnable for less of its time
 * than this, waits for under LEAST_WAITING of it, and has waits that are shorter than these.
 */
#define SLEEPER_MOST_RUNNABLE 0.1
#define SHORT_MEAN_WAIT_MS 5
#define SHORT_WAIT_MS 20
/* A finding needs so much waiting in all: of the workload, of other tasks, or of kernel threads. */
#define WORKLOAD_LEAST_MS 50
#define OTHERS_LEAST_MS 200
#define KERNEL_LEAST_MS 2000
/* It is left out if its first victim's process has one with this many times more at stake. */
#define MINOR_FACTOR 50

/* A CPU has a queue with so many tasks waiting on average, beside those that a quota, a budget or a
 * real-time task held. */
#define QUEUE_WAITING 0.5
/* And they must be this share of all its waiting. */
#define QUEUE_LEAST_SHARE 0.2
/* If one CPU was so much less busy than another, it idled while the other ran. */
#define BUSY_GAP 0.3
/* An estimate of busy time can be far out, so then the other must have been no busier than this. */
#define IDLE_MOST_BUSY 0.2
/* A partition that was less busy than this has CPUs enough. */
#define SATURATED_LEAST_BUSY 0.75
/* A CPU that was no busier than this had its queue only at times. */
#define LIGHT_MOST_BUSY 0.5
/* It then had it beside another that was this many times less busy, if it was itself so busy. */
#define LIGHT_LEAST_BUSY 0.15
#define LIGHT_BUSY_FACTOR 4
/* A holder with this many times a task's weight keeps it off the CPU. */
#define STARVING_WEIGHT_RATIO 8
/* So does one that has half of a wait of this length, unless so many tasks are waiting. */
#define STARVING_WAIT_MS 200
#define DEEP_QUEUE_WAITING 2

#endif
