#include "schedstats/running_analysis.h"

#include "parse/recording/read.h"

int running_analysis_begin(struct running_analysis *running, const struct run_writer *writer,
			   struct error *err)
{
	AUTO_BUF struct buf text = { 0 };
	struct reader reader;

	running_analysis_end(running);
	running->collector = collector_for(running->loader.options);
	running->collector.logs_each_thread = running->logs_each_thread;
	reader = loader_reader(&running->loader, &running->collector.sink);
	running->decoder = decoder_new("this machine", &reader);
	run_writer_put_header(writer, &text);
	buf_add(&text, writer->text.at, writer->text.len);
	return decoder_frame(running->decoder, substr_of_buf(&text), err);
}

int running_analysis_add(struct running_analysis *running, const struct run_writer *writer,
			 struct error *err)
{
	return decoder_frame(running->decoder, substr_of_buf(&writer->text), err);
}

void running_analysis_end(struct running_analysis *running)
{
	decoder_free(running->decoder);
	running->decoder = NULL;
	collector_free(&running->collector);
	loader_free(&running->loader);
	running->loader = (struct loader){ running->loader.options };
}
