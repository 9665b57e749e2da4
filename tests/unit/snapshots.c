#include "tests/unit/snapshots.h"

#include "tests/unit/unit.h"

void make_sample(struct sample *sample, struct span_table *spans, uint64_t jiffies,
		 const char *masks)
{
	static const uint64_t zeros[64];
	const struct line_layout line = domain_line_layout(16);
	struct snapshot *snap = &sample_edit_schedstat(sample)->snap;
	struct substr words = substr_of(masks), word;
	struct error err;

	sample_clear(sample);
	snap->version = snap->layout = 16;
	snap->jiffies = jiffies;
	for (uint32_t cpu = 0; (word = substr_word(&words)).len; cpu++) {
		if (substr_is(word, "x"))
			continue;
		assert_int_equal(snapshot_add_cpu(snap, cpu, zeros, &err), 0);
		while (word.len && !substr_is(word, "-")) {
			const struct snapshot_domain domain = { span_from_mask(
				spans, substr_cut(&word, '/'), 0, &err) };

			assert_int_equal(snapshot_add_domain(snap, domain, &line, zeros, &err), 0);
		}
	}
}

static const struct snapshot_cpu *find_cpu(const struct snapshot *snap, uint32_t number)
{
	const struct snapshot_cpu *cpu = snap->cpus.at;

	while (cpu->cpu != number)
		cpu++;
	return cpu;
}

uint64_t *cpu_counter(struct sample *sample, uint32_t cpu, enum cpu_field field)
{
	const struct snapshot *snap = sample_snapshot(sample);

	return (uint64_t *)&snapshot_cpu_values(snap, find_cpu(snap, cpu))[field];
}

uint32_t *domain_counter(struct sample *sample, uint32_t cpu, uint32_t domain, size_t field)
{
	const struct snapshot *snap = sample_snapshot(sample);

	return (uint32_t *)&snapshot_domain_values(snap, find_cpu(snap, cpu), domain)[field];
}
