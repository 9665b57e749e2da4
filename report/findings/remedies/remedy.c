#include "report/findings/remedies/remedy.h"

void remedy_advise(struct remedy *remedy, const char *format, ...)
{
	AUTO_BUF struct buf sentence = { 0 };
	va_list args;

	va_start(args, format);
	buf_vprintf(&sentence, format, args);
	va_end(args);
	if (!strstr(buf_str(&remedy->advice), buf_str(&sentence)))
		buf_printf(&remedy->advice, "%s%s", remedy->advice.len ? " " : "",
			   buf_str(&sentence));
}

void remedy_add_command(struct remedy *remedy, const char *format, ...)
{
	AUTO_BUF struct buf line = { 0 };
	va_list args;

	va_start(args, format);
	buf_vprintf(&line, format, args);
	va_end(args);
	vec_for_each(command, &remedy->commands)
		if (streq(*command, buf_str(&line)))
			return;
	*vec_add(&remedy->commands) = buf_take(&line);
}

void remedy_drop_commands(struct remedy *remedy)
{
	vec_for_each(command, &remedy->commands)
		free(*command);
	vec_free(&remedy->commands);
}

void remedy_copy(struct remedy *remedy, const struct remedy *from)
{
	remedy_free(remedy);
	buf_add(&remedy->advice, from->advice.at, from->advice.len);
	vec_for_each(command, &from->commands)
		*vec_add(&remedy->commands) = xstrdup(*command);
	remedy->is_of_weights = from->is_of_weights;
}

void remedy_free(struct remedy *remedy)
{
	remedy_drop_commands(remedy);
	buf_free(&remedy->advice);
}
