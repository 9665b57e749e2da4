#include "report/waiting/party.h"

#include <stdio.h>

#include "lib/human.h"
#include "parse/cgroup_path.h"
#include "report/sources/threads/threads.h"

#define NAME_WIDTH 24
#define LEAST_SHARE 0.1
/* A program with more processes is one party, but for any that has this share of its amount. */
#define MOST_APART 4
#define APART_SHARE 0.3
/* A tally that outgrows this keeps only the largest half. */
#define MOST_PARTIES 4096

const char *const party_kind_names[] = {
	[PARTY_THREAD] = "thread",
	[PARTY_PROCESS] = "process",
	[PARTY_CGROUP] = "cgroup",
	[PARTY_INTERRUPT] = "interrupt",
};

struct party party_of_thread(const struct thread_reading *thread, const char *chosen)
{
	struct party party = {
		PARTY_THREAD,
		thread->tid,
		thread->pid,
		thread->policy,
		thread->priority,
		is_in_workload(chosen, thread->cgroup, thread->flags),
		thread->flags & THREAD_OF_KERNEL,
		thread->flags & THREAD_IS_RECORDER,
		.cgroup = thread->cgroup,
		.allowed = thread->allowed,
		.cpuset = thread->cpuset,
		.autogroup = thread->autogroup,
		.runtime_ns = thread->runtime_ns,
		.period_ns = thread->period_ns,
	};

	memcpy(party.name, thread->name, sizeof(party.name));
	memcpy(party.process, thread->process, sizeof(party.process) - 1);
	return party;
}

struct party party_of_holder(const struct holder *holder, const char *chosen)
{
	const uint8_t flags = (holder->in_workload ? THREAD_IN_WORKLOAD : 0) |
			      (holder->is_recorder ? THREAD_IS_RECORDER : 0);
	struct party party = {
		PARTY_THREAD,
		holder->tid,
		holder->pid,
		holder->policy,
		holder->priority,
		is_in_workload(chosen, holder->cgroup, flags),
		holder->of_kernel,
		holder->is_recorder,
		.cgroup = holder->cgroup,
	};

	memcpy(party.name, holder->name, sizeof(holder->name));
	memcpy(party.process, holder->process, sizeof(party.process));
	return holder->tid ? party : process_of_party(party);
}

struct party party_of_cgroup(const char *path)
{
	struct party party = { PARTY_CGROUP, .cgroup = path };
	AUTO_BUF struct buf name = { 0 };

	cgroup_put_short_name(&name, path);
	text_shorten(&name, 0, sizeof(party.name) - 1);
	snprintf(party.name, sizeof(party.name), "%s", buf_str(&name));
	return party;
}

struct party party_of_interrupt(const struct interrupt *interrupt)
{
	struct party party = { PARTY_INTERRUPT, .description = interrupt->description };

	snprintf(party.name, sizeof(party.name), "%s", interrupt->name);
	return party;
}

struct party process_of_party(struct party thread)
{
	if (thread.kind != PARTY_THREAD)
		return thread;
	/* A leader has the process's name, and a kernel thread's can be longer than `process`. */
	if (!thread.tid || thread.tid != thread.pid)
		strncpy(thread.name, thread.process, sizeof(thread.name));
	thread.kind = PARTY_PROCESS;
	thread.tid = 0;
	return thread;
}

/* A pool's threads often have a number after their name, as in "worker-12". */
static size_t stem_length(const char *name)
{
	size_t length = strlen(name);

	while (length > 1 && is_digit(name[length - 1]))
		length--;
	return length;
}

static void put_members(struct buf *out, const struct party *pool)
{
	const size_t stem = MIN(stem_length(pool->name), strcspn(pool->name, "*"));
	const bool has_process_name =
		stem == stem_length(pool->process) && !strncmp(pool->name, pool->process, stem);

	buf_printf(out, " (%s %s%s%s)", human_count(pool->members).text,
		   pool->pid ? "threads" : "tasks", has_process_name ? "" : " of ",
		   has_process_name ? "" : pool->process);
}

void party_put(struct buf *out, const struct party *party)
{
	const uint32_t id = party->kind == PARTY_THREAD ? party->tid : party->pid;
	const size_t start = out->len;

	if (party->kind == PARTY_INTERRUPT) {
		interrupt_put_name(out, &(struct interrupt){ party->name, party->description });
		return;
	}
	buf_puts(out, party->name);
	if (party->kind == PARTY_CGROUP)
		return;
	text_shorten(out, start, NAME_WIDTH);
	if (party->members > 1)
		put_members(out, party);
	else if (id)
		buf_printf(out, "/%u", id);
	else
		buf_puts(out, " (many)");
}

void party_put_with_policy(struct buf *out, const struct party *party)
{
	party_put(out, party);
	if (party->policy == POLICY_UNKNOWN || (party->policy == POLICY_NORMAL && !party->priority))
		return;
	buf_puts(out, " (");
	policy_put(out, party->policy, party->priority);
	buf_putc(out, ')');
}

static uint64_t program_key(const struct party *party)
{
	const uint64_t words[] = { party->kind,
				   (uintptr_t)party->cgroup,
				   party->runtime_ns,
				   party->period_ns,
				   party->in_workload,
				   policy_is_real_time(party->policy)
					   ? (uint64_t)party->policy << 8 | (uint8_t)party->priority
					   : 0 };

	return hash_bytes(hash_words(HASH_START, words, ARRAY_SIZE(words)), party->name,
			  strlen(party->name));
}

static void add_party(struct party_tally *tally, const struct party *party)
{
	const uint64_t ids[] = { party->tid, party->pid, party->in_workload };
	/* Only those that waited are fair threads. Each stays one, if it is renamed or moved. */
	const bool is_victim = party->tid && !policy_is_real_time(party->policy);
	struct party *sum = vec_by_key(
		&tally->all, &tally->by_key,
		hash_words(is_victim ? HASH_START : program_key(party), ids, ARRAY_SIZE(ids)));
	const double amount = sum->amount + party->amount;

	*sum = *party;
	sum->amount = amount;
}

/* Adds the first `count` again, which merges those that have become equal. */
static void rebuild(struct party_tally *tally, size_t count)
{
	struct parties old = tally->all;

	tally->all = (struct parties){ 0 };
	map_free(&tally->by_key);
	for (size_t i = 0; i < MIN(count, old.len); i++)
		add_party(tally, &old.at[i]);
	vec_free(&old);
}

void party_tally_add(struct party_tally *tally, struct party party, double amount)
{
	party.amount = amount;
	tally->total += amount;
	tally->is_ranked = false;
	add_party(tally, &party);
	if (tally->all.len > MOST_PARTIES) {
		tally->is_cut = true;
		party_tally_rank(tally);
		rebuild(tally, MOST_PARTIES / 2);
	}
}

struct program {
	size_t processes;
	double amount;
};

static void merge_processes(struct party_tally *tally)
{
	AUTO_FREE struct program *programs = xcalloc(tally->all.len + 1, sizeof(*programs));
	AUTO_MAP struct map by_key = { 0 };

	vec_for_each(party, &tally->all) {
		struct program *program = &programs[map_number(&by_key, program_key(party))];

		program->processes += party->pid ? 1 : MOST_APART;
		program->amount += party->amount;
	}
	vec_for_each(party, &tally->all) {
		const struct program *program = &programs[map_number(&by_key, program_key(party))];

		if (party->kind == PARTY_PROCESS && program->processes > MOST_APART &&
		    party->amount < APART_SHARE * program->amount)
			party->pid = 0;
	}
	rebuild(tally, tally->all.len);
}

static int largest_first(const void *left, const void *right)
{
	const struct party *a = left, *b = right;

	if (a->amount != b->amount)
		return COMPARE(b->amount, a->amount);
	if (a->tid != b->tid)
		return COMPARE(a->tid, b->tid);
	return a->pid != b->pid ? COMPARE(a->pid, b->pid) : strcmp(a->name, b->name);
}

void party_tally_rank(struct party_tally *tally)
{
	/* Callers hold pointers into a ranked tally, so it must not move again. */
	if (tally->is_ranked)
		return;
	tally->is_ranked = true;
	merge_processes(tally);
	vec_sort(&tally->all, largest_first);
	rebuild(tally, tally->all.len);
}

size_t party_tally_count(const struct party_tally *tally)
{
	size_t count = 0;

	vec_for_each(party, &tally->all)
		count += party->amount > LEAST_SHARE * tally->all.at[0].amount;
	return count;
}

size_t party_tally_take(struct party_tally *tally, size_t most, struct parties *parties)
{
	party_tally_rank(tally);
	most = MIN(most, party_tally_count(tally));
	for (size_t i = 0; i < most; i++)
		*vec_add(parties) = tally->all.at[i];
	return most;
}

static uint64_t pool_key(const struct party *party, size_t place)
{
	const bool is_poolable = party->kind == PARTY_THREAD && !party->of_kernel;
	const uint64_t words[] = { is_poolable ? 0 : place + 1, (uintptr_t)party->cgroup,
				   party->policy, (uint8_t)party->priority, party->in_workload };

	return hash_bytes(hash_bytes(hash_words(HASH_START, words, ARRAY_SIZE(words)),
				     party->process, stem_length(party->process)),
			  party->name, stem_length(party->name));
}

void party_tally_pool(struct party_tally *pools, const struct party_tally *tally)
{
	vec_for_each(party, &tally->all) {
		struct party *pool = vec_by_key(&pools->all, &pools->by_key,
						pool_key(party, (size_t)(party - tally->all.at)));
		const size_t stem = MIN(stem_length(party->name), sizeof(pool->name) - 2);

		if (!pool->members)
			*pool = *party;
		else
			pool->amount += party->amount;
		if (!streq(pool->name, party->name))
			memcpy(pool->name + stem, "*", 2);
		pool->pid = pool->pid == party->pid ? pool->pid : 0;
		pool->members++;
	}
	/* The number of a pool's threads is then not known. */
	vec_for_each(pool, &pools->all)
		if (tally->is_cut && pool->members > 1)
			pool->members = pool->tid = 0;
	pools->total = tally->total;
	vec_sort(&pools->all, largest_first);
}

void party_tally_free(struct party_tally *tally)
{
	vec_free(&tally->all);
	map_free(&tally->by_key);
	*tally = (struct party_tally){ 0 };
}
