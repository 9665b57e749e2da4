/* Who owns a file that we write, and who can read it. */
#ifndef CAPTURE_FILE_ACCESS_H
#define CAPTURE_FILE_ACCESS_H

#include "schedstats/capture/out_path.h"

/* For a file that holds the names of every user's tasks. */
#define PRIVATE_MODE (S_IRUSR | S_IWUSR)

/* Under sudo, gives the file to the user who ran that. */
void file_give_to_user(int fd);
/* Gives `fd` the owner and permissions of a file. Returns false if the owner could not be kept. */
bool file_copy_access(int fd, int from, const struct stat *status);
/* True if someone else may have put the file there, as in /tmp, to read what we write to it. */
bool file_is_strangers(const struct out_path *path);

#endif
