#include "lib/cpu_values.h"

struct cpuset *cpu_values_find(struct cpu_values *values, const char *text)
{
	vec_for_each(value, values)
		if (streq(value->text, text))
			return &value->cpus;
	vec_add(values)->text = xstrdup(text);
	return &vec_last(values)->cpus;
}

void cpu_values_put(struct buf *out, const struct cpu_values *values)
{
	vec_for_each(value, values) {
		buf_printf(out, "%s%s%s", value == values->at ? "" : "; ", value->text,
			   values->len > 1 ? " on " : "");
		if (values->len > 1)
			cpuset_put_list(out, &value->cpus);
	}
}

void cpu_values_free(struct cpu_values *values)
{
	vec_for_each(value, values) {
		free(value->text);
		cpuset_free(&value->cpus);
	}
	vec_free(values);
}
