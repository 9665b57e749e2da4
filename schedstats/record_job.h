/* What `record` and `bench` share: the machine, the file and the recorder, as the options ask. */
#ifndef SCHEDSTATS_RECORD_JOB_H
#define SCHEDSTATS_RECORD_JOB_H

#include "schedstats/capture/recorder.h"
#include "schedstats/options.h"

/* Its parts point at each other, so it must stay where it is. */
struct record_job {
	const struct options *options;
	struct machine machine;
	struct outfile file;
	struct recorder recorder;
	bool has_recorded;
};

/* Changes nothing on the machine or in the file. The error is one of usage if `machine.bad_request`
 * is set. */
int record_job_open(struct record_job *job, const struct options *options, struct error *err);
int record_job_start(struct record_job *job, struct error *err);

/* These print any error. The first gives 0, or the status to exit with; the run's own outcome is in
 * the recorder. */
int record_job_run(struct record_job *job, bool is_warmup);
/* Puts the machine back. Returns false if the recording is not whole where it was asked for. */
bool record_job_stop(struct record_job *job);
/* After that: a descriptor to read the recording from; or -1 if there is none, or the options want
 * no report. */
int record_job_rewind(const struct record_job *job);
/* Call it even if opening fails. */
bool record_job_close(struct record_job *job);

#endif
