#include "report/format/export/prometheus.h"

#include <inttypes.h>

#include "report/format/export/service_series.h"
#include "report/metrics/sources.h"

struct writer {
	struct series_sink sink;
	struct printer *printer;
	struct buf name; /* of the current family */
	bool nanoseconds;
};

static void put_escaped(struct buf *out, const char *text, bool is_label)
{
	AUTO_BUF struct buf safe = { 0 };

	text_put_safe(&safe, text, false);
	vec_for_each(c, &safe) {
		buf_fill(out, '\\', *c == '\\' || (*c == '"' && is_label));
		buf_putc(out, *c);
	}
}

static void begin_family(struct series_sink *sink, const struct series_family *family)
{
	static const char *const types[] = { "gauge", "counter", "histogram" };
	struct writer *w = (struct writer *)sink;
	struct buf *out = &w->printer->buf;

	w->nanoseconds = family->nanoseconds;
	w->name.len = 0;
	buf_printf(&w->name, "schedstats_%s%s%s", family->name,
		   family->nanoseconds ? "_seconds" : "",
		   family->type == SERIES_COUNTER ? "_total" : "");
	buf_printf(out, "# HELP %s ", buf_str(&w->name));
	put_escaped(out, family->help, false);
	buf_printf(out, "\n# TYPE %s %s\n", buf_str(&w->name), types[family->type]);
}

static void put_series(const struct writer *w, const char *suffix,
		       const struct series_label *labels, size_t count, uint64_t value,
		       bool nanoseconds)
{
	struct buf *out = &w->printer->buf;

	buf_add(out, w->name.at, w->name.len);
	buf_puts(out, suffix);
	for (size_t i = 0; i < count; i++) {
		buf_printf(out, "%c%s=\"", i ? ',' : '{', labels[i].name);
		put_escaped(out, labels[i].value, true);
		buf_putc(out, '"');
	}
	buf_puts(out, count ? "} " : " ");
	if (nanoseconds)
		buf_printf(out, "%" PRIu64 ".%09" PRIu64, value / NS_PER_SECOND,
			   value % NS_PER_SECOND);
	else
		buf_put_u64(out, value);
	print_newline(w->printer);
}

static void add_series(struct series_sink *sink, const struct series_label *labels, size_t count,
		       uint64_t value)
{
	const struct writer *w = (struct writer *)sink;

	put_series(w, "", labels, count, value, w->nanoseconds);
}

static void add_part(struct series_sink *sink, enum histogram_part part,
		     const struct series_label *labels, size_t count, uint64_t value)
{
	static const char *const suffixes[] = { "_bucket", "_sum", "_count" };
	const struct writer *w = (struct writer *)sink;

	put_series(w, suffixes[part], labels, count, value,
		   w->nanoseconds && part == HISTOGRAM_SUM);
}

void print_service_totals(struct printer *printer, const struct service_totals *totals)
{
	struct writer w = { { begin_family, add_series, add_part }, printer };

	service_series_list(totals, &w.sink);
	buf_free(&w.name);
}

void print_prometheus(struct printer *printer, const struct view *view)
{
	const struct selection selection = view_selection(view);
	struct writer w = { { begin_family, add_series, add_part }, printer };

	list_for_each(source, source_analysers)
		if (source->list_series)
			source->list_series(&selection, &w.sink);
	buf_free(&w.name);
}
