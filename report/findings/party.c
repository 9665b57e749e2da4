#include "report/findings/party.h"

#include <stdio.h>

#include "parse/cgroup_path.h"
#include "report/sources/interrupts.h"

#define LEAST_SHARE 0.1
#define NAME_WIDTH 24

const char *const party_kind_names[] = {
	[PARTY_THREAD] = "thread",
	[PARTY_PROCESS] = "process",
	[PARTY_CGROUP] = "cgroup",
	[PARTY_INTERRUPT] = "interrupt",
};

struct party party_of_cgroup(const char *path, double amount, bool in_workload)
{
	struct party party = { PARTY_CGROUP, .cgroup = path, .amount = amount,
			       .in_workload = in_workload };
	AUTO_BUF struct buf name = { 0 };

	cgroup_put_short_name(&name, path);
	text_shorten(&name, 0, sizeof(party.name) - 1);
	snprintf(party.name, sizeof(party.name), "%s", buf_str(&name));
	return party;
}

void party_put(struct buf *out, const struct party *party)
{
	const size_t start = out->len;

	if (party->kind == PARTY_INTERRUPT) {
		interrupt_put_name(out, &(struct interrupt){ party->name, party->description });
		return;
	}
	buf_puts(out, party->name);
	if (party->kind == PARTY_CGROUP)
		return;
	text_shorten(out, start, NAME_WIDTH);
	buf_printf(out, "/%u", party->kind == PARTY_THREAD ? party->tid : party->pid);
}

void party_tally_add(struct party_tally *tally, uint64_t key, struct party party)
{
	const size_t found = map_get(&tally->by_key, key);

	tally->total += party.amount;
	if (found) {
		tally->all.at[found - 1].amount += party.amount;
		return;
	}
	*vec_add(&tally->all) = party;
	map_put(&tally->by_key, key, tally->all.len);
}

static int largest_first(const void *left, const void *right)
{
	const struct party *a = left, *b = right;

	if (a->amount != b->amount)
		return COMPARE(b->amount, a->amount);
	return a->tid != b->tid ? COMPARE(a->tid, b->tid) : strcmp(a->name, b->name);
}

size_t party_tally_take(struct party_tally *tally, size_t most, struct parties *parties)
{
	size_t taken = 0;

	vec_sort(&tally->all, largest_first);
	map_free(&tally->by_key);
	vec_for_each(party, &tally->all) {
		if (taken == most || party->amount <= LEAST_SHARE * tally->all.at[0].amount)
			break;
		*vec_add(parties) = *party;
		taken++;
	}
	return taken;
}

void party_tally_take_after(struct party_tally *tally, struct party first, size_t most,
			    struct parties *parties)
{
	const size_t end = parties->len + most;

	*vec_add(parties) = first;
	vec_sort(&tally->all, largest_first);
	map_free(&tally->by_key);
	vec_for_each(party, &tally->all)
		if (party->tid != first.tid && parties->len < end)
			*vec_add(parties) = *party;
}

void party_tally_free(struct party_tally *tally)
{
	vec_free(&tally->all);
	map_free(&tally->by_key);
}
